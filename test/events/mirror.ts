import type { FeedEvent } from './feed-support.js';

type Query = (sql: string) => Promise<any[]>;

/** A copy of the shop that is built from events alone. */
export class Mirror {
  readonly types = new Set<string>();
  /** Events that could not have followed those before them. */
  readonly outOfOrder: FeedEvent[] = [];
  private readonly facts = new Map<string, string>();
  private lastId = 0;

  apply(event: FeedEvent) {
    const { id, type, data } = event;
    const [kind, change] = type.split('.');
    const key = `${kind} ${data.id ?? data.sku}`;
    const known = this.facts.get(key);
    // Writers only ever take units of this SKU.
    const hasRisen = data.sku === 'falling' && known && data.onHand >= parseInt(known);
    const mustBeNew = change === 'created' || change === 'expired';
    const fits = kind === 'stock' ? !hasRisen : mustBeNew === (known === undefined);
    if (!fits || id !== this.lastId + 1) this.outOfOrder.push(event);
    this.lastId = id;
    this.types.add(type);

    if (change === 'deleted') this.facts.delete(key);
    else if (kind === 'stock') this.facts.set(key, `${data.onHand} ${data.reserved}`);
    else this.facts.set(key, kind === 'product' ? [data.slug, ...data.skus].join(' ') : 'exists');
  }

  /** Where the mirror and the database disagree. */
  async differences(query: Query) {
    const truth = await factsIn(query);
    const keys = new Set([...truth.keys(), ...this.facts.keys()]);
    // A SKU that has had no event has no units.
    const read = (facts: Map<string, string>, key: string) =>
      facts.get(key) ?? (key.startsWith('stock') ? '0 0' : 'absent');
    return [...keys]
      .map((key) => ({ key, database: read(truth, key), mirror: read(this.facts, key) }))
      .filter(({ database, mirror }) => database !== mirror);
  }
}

async function factsIn(query: Query) {
  const facts = new Map<string, string>();
  for (const { id, slug, sku } of await query(
    'SELECT id, slug, sku FROM product JOIN product_variant ON product_id = id ORDER BY position',
  )) {
    facts.set(`product ${id}`, `${facts.get(`product ${id}`) ?? slug} ${sku}`);
  }
  for (const { id } of await query('SELECT id FROM category'))
    facts.set(`category ${id}`, 'exists');
  for (const item of await query('SELECT sku, on_hand, reserved FROM stock_item')) {
    facts.set(`stock ${item.sku}`, `${item.on_hand} ${item.reserved}`);
  }
  for (const { id } of await query("SELECT id FROM stock_reservation WHERE status = 'expired'")) {
    facts.set(`reservation ${id}`, 'exists');
  }
  return facts;
}
