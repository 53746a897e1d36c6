import { askJson, type Cluster, queryDatabase } from '../../../scripts/harness/index.js';

export const PER_CUSTOMER = 3;

export interface Line {
  sku: string;
  quantity: number;
  flashSaleId?: number;
  allocations?: { location: string; quantity: number }[];
}

interface Level {
  onHand: number;
  unshipped: number;
}

/** One sentence for each thing that is wrong. */
export type Findings = Record<'lost' | 'unanswered' | 'miscounted' | 'oversold', string[]>;

/** What the database must hold, going by the answers alone. */
export class Expected {
  readonly findings: Findings = { lost: [], unanswered: [], miscounted: [], oversold: [] };
  /** Of the keyed operations that succeeded. */
  readonly keys = new Set<string>();
  readonly sale = { id: 0, quota: 0, sold: 0 };
  private readonly bought = new Map<string, number>();
  /** By SKU, then by location. */
  private readonly levels = new Map<string, Record<string, Level>>();
  /** The net change to `onHand` under each reference. */
  private readonly changes = new Map<string, number>();

  level(sku: string, location: string): Level {
    if (!this.levels.has(sku)) this.levels.set(sku, {});
    return (this.levels.get(sku)![location] ??= { onHand: 0, unshipped: 0 });
  }

  change(reference: string, sku: string, location: string, onHand: number, unshipped = 0) {
    const level = this.level(sku, location);
    level.onHand += onHand;
    level.unshipped += unshipped;
    this.changes.set(reference, (this.changes.get(reference) ?? 0) + onHand);
  }

  /** Each unit of these answered lines changes its location's level by that much. */
  changeEach(reference: string, lines: Line[], onHand: number, unshipped: number) {
    for (const { sku, allocations } of lines) {
      for (const { location, quantity } of allocations!) {
        this.change(reference, sku, location, onHand * quantity, unshipped * quantity);
      }
    }
  }

  /** For an order that will cancel nothing more. */
  soldInSale(customer: string, units: number) {
    const total = (this.bought.get(customer) ?? 0) + units;
    this.bought.set(customer, total);
    const { quota } = this.sale;
    const sold = (this.sale.sold += units);
    if (total > PER_CUSTOMER) this.findings.oversold.push(`${customer} has ${total} units`);
    if (sold > quota) this.findings.oversold.push(`${sold} sold of a quota of ${quota}`);
  }

  /** To be called once no request is under way and no reservation is held. */
  async compareWith(cluster: Cluster, keyPrefix: string): Promise<Findings> {
    await this.compareKeys(cluster, keyPrefix);
    await this.compareLedger(cluster, keyPrefix);
    await this.compareLevels(cluster);
    const path = `/admin/flash-sales/${this.sale.id}`;
    const { items } = await askJson<any>(cluster.url, { path, token: cluster.adminToken });
    this.compare('The sale', [items[0].held, items[0].sold], [0, this.sale.sold]);
    return this.findings;
  }

  compare(what: string, actual: unknown, expected: unknown) {
    const [found, wanted] = [JSON.stringify(actual), JSON.stringify(expected)];
    if (found !== wanted) this.findings.miscounted.push(`${what} has ${found}, not ${wanted}`);
  }

  private async compareKeys({ databaseUrl }: Cluster, prefix: string) {
    const sql = 'SELECT idempotency_key AS name FROM stock_operation WHERE idempotency_key LIKE ?';
    const rows = await queryDatabase(databaseUrl, sql, [`${prefix}%`]);
    const stored = new Set(rows.map(({ name }) => String(name)));
    for (const key of this.keys) if (!stored.has(key)) this.findings.lost.push(key);
    for (const key of stored) if (!this.keys.has(key)) this.findings.unanswered.push(key);
  }

  /** In the levels, an operation that was lost could hide one that was applied twice. */
  private async compareLedger({ databaseUrl }: Cluster, prefix: string) {
    const sql = `SELECT reference, SUM(on_hand_delta) AS onHand, SUM(reserved_delta) AS reserved
      FROM stock_movement WHERE reference LIKE ? GROUP BY reference`;
    const rows = await queryDatabase(databaseUrl, sql, [`${prefix}%`]);
    const ledger = new Map(rows.map((row) => [String(row.reference), row]));
    for (const reference of new Set([...ledger.keys(), ...this.changes.keys()])) {
      const { onHand, reserved } = ledger.get(reference) ?? { onHand: 0, reserved: 0 };
      const expected = [this.changes.get(reference) ?? 0, 0];
      this.compare(`The ledger of ${reference}`, [Number(onHand), Number(reserved)], expected);
    }
  }

  private async compareLevels({ url, adminToken: token }: Cluster) {
    for (const [sku, levels] of this.levels) {
      const item = await askJson<any>(url, { path: `/stock/items/${sku}`, token });
      const total = { onHand: 0, unshipped: 0 };
      const compare = (what: string, found: any, { onHand, unshipped }: Level) =>
        this.compare(what, [found.onHand, found.unshipped, found.reserved], [onHand, unshipped, 0]);
      for (const [location, level] of Object.entries(levels)) {
        const found = item.locations.find((each: any) => each.location === location);
        compare(`${sku} at ${location}`, found ?? { onHand: 0, unshipped: 0, reserved: 0 }, level);
        if (level.onHand < 0) this.findings.oversold.push(`${sku} at ${location}`);
        total.onHand += level.onHand;
        total.unshipped += level.unshipped;
      }
      compare(sku, item, total);
    }
  }
}
