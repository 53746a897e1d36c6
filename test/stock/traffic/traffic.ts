import { setTimeout as sleep } from 'node:timers/promises';
import { askJson, type Cluster, type JsonRequest } from '../../../scripts/harness/index.js';
import { Expected, type Findings, PER_CUSTOMER } from './expected.js';
import { RetryingClient } from './retrying-client.js';
import { LOCATIONS, PREFIX, SALE_SKU, SCARCE_SKU, Shopper } from './shopper.js';

const PLENTY = 10_000_000;
const FIRST_QUOTA = 10;
const HOUR_MS = 3_600_000;
const EXPIRY_WAIT_MS = 30_000;

/** The only refusals that a shopper's requests can deserve. */
const REFUSALS = ['insufficient_stock', 'sale_sold_out', 'customer_limit'];

export const OUTCOMES = [
  ...['count', 'adjustment', 'transfer', 'deduction', 'reservation', 'edit', 'extend', 'release'],
  ...['confirm', 'shipment', 'cancellation', 'return', ...REFUSALS],
];

/** Every stock operation, over three locations and a flash sale, from shoppers who retry by key. */
export class Traffic {
  readonly expected = new Expected();
  readonly client: RetryingClient;
  /** Successes by the name of their operation, and refusals by their code. */
  readonly outcomes = new Map<string, number>();
  /** Operations that have their verdict. */
  operations = 0;
  readonly skus: string[];
  private readonly ownSkus: string[];
  private soldOutRefusals = 0;

  constructor(
    private readonly cluster: Cluster,
    { shoppers, skus }: { shoppers: number; skus: number },
  ) {
    this.client = new RetryingClient(cluster.replicas, cluster.adminToken);
    this.skus = Array.from({ length: skus }, (_, n) => `${PREFIX}${n}`);
    this.ownSkus = Array.from({ length: shoppers }, (_, n) => `${PREFIX}own-${n}`);
  }

  /** Makes the product, the locations and the sale. */
  async prepare(): Promise<void> {
    const { url, adminToken: token } = this.cluster;
    const post = (path: string, body: object, key?: string) =>
      askJson(url, { path, body, key, token });
    const skus = [...this.skus, ...this.ownSkus, SCARCE_SKU, SALE_SKU];
    const variants = skus.map((sku) => ({ sku, price: '9' }));
    await post('/products', { name: 'Traffic', variants });
    for (const [priority, location] of LOCATIONS.entries()) {
      if (priority > 0)
        await post('/stock/locations', { code: location, name: location, priority });
      const onHandOf = (sku: string) => (sku === SCARCE_SKU ? 2 : PLENTY);
      const items = skus.map((sku) => ({ sku, location, onHand: onHandOf(sku) }));
      await post('/stock/counts', { items, reference: PREFIX }, `opening of ${location}`);
      for (const { sku, onHand } of items) this.expected.change(PREFIX, sku, location, onHand);
    }
    const { id } = await post('/flash-sales', {
      name: 'Traffic',
      startsAt: new Date(Date.now() - 1000),
      endsAt: new Date(Date.now() + HOUR_MS),
      items: this.saleItems(FIRST_QUOTA),
    });
    Object.assign(this.expected.sale, { id, quota: FIRST_QUOTA });
  }

  /** Resolves once each shopper has finished what it was doing when `goesOn` turned false. */
  async run(goesOn: () => boolean): Promise<void> {
    const shopping = this.ownSkus.map(async (sku) => {
      const shopper = new Shopper(this, sku);
      while (goesOn()) await shopper.next();
    });
    await Promise.all(shopping);
  }

  /** Waits for the abandoned reservations to expire, and compares the database with the answers. */
  async check(): Promise<Findings> {
    const deadline = performance.now() + EXPIRY_WAIT_MS;
    const held = `/stock/reservations?status=held&limit=200`;
    const isOurs = ({ reference }: { reference: string | null }) => reference?.startsWith(PREFIX);
    while (performance.now() < deadline && (await this.read(held)).items.some(isOurs)) {
      await sleep(100);
    }
    return this.expected.compareWith(this.cluster, PREFIX);
  }

  /** The answer to a request under /stock, or undefined if it was refused. */
  async operate(name: string, request: JsonRequest): Promise<any> {
    const { status, text } = await this.client.send({ ...request, path: `/stock/${request.path}` });
    const body = JSON.parse(text);
    const isRefused = status === 409 && REFUSALS.includes(body.code);
    if (status >= 300 && !isRefused) throw new Error(`${JSON.stringify(request)}: ${text}`);

    const outcome = isRefused ? body.code : name;
    this.outcomes.set(outcome, (this.outcomes.get(outcome) ?? 0) + 1);
    this.operations++;
    if (outcome === 'sale_sold_out') await this.raiseQuotaInTime();
    if (isRefused) return undefined;
    if (request.key) this.expected.keys.add(request.key);
    if (body.items.some(({ available }: { available: number }) => available < 0)) {
      this.expected.findings.oversold.push(text);
    }
    return body;
  }

  async read(path: string): Promise<any> {
    const { status, text } = await this.client.send({ path });
    if (status !== 200) throw new Error(`${path}: ${text}`);
    return JSON.parse(text);
  }

  /** The sale sells out again and again, so that many orders race for its last units. */
  private async raiseQuotaInTime(): Promise<void> {
    const { sale } = this.expected;
    const step = FIRST_QUOTA + Math.floor(sale.quota / 20);
    if (++this.soldOutRefusals !== step) return;
    sale.quota += 2 * step;
    const body = { items: this.saleItems(sale.quota) };
    const request = { method: 'PATCH', path: `/flash-sales/${sale.id}`, body };
    // No other shopper raises it meanwhile.
    this.soldOutRefusals = -Infinity;
    const { status, text } = await this.client.send(request);
    if (status !== 200) throw new Error(`${request.path}: ${text}`);
    this.soldOutRefusals = 0;
  }

  private saleItems(quota: number) {
    return [{ sku: SALE_SKU, price: '5', quota, perCustomer: PER_CUSTOMER }];
  }
}
