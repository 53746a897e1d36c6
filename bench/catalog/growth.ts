import { ORDERS, type Order, type Sort } from '../../src/catalog/products/listing/orders.js';
import { toPage } from '../../src/platform/pagination.js';
import { median, ratio, type Context, type Row } from '../support/index.js';
import { MEASURED, type GeneratedShop } from './generated-shop.js';
import { timeUncached } from './requests.js';

const WARM_UP_ROUNDS = 2;
const DEPTHS = { first: 0, middle: 0.5, last: 1 };
const SEARCHES = {
  'a common word': 'q=kettle',
  'a common Chinese word, by price': `q=${encodeURIComponent('茶壶')}&sort=price`,
  'a common word in the root category': `q=kettle&categoryId=${MEASURED.root}`,
  'one SKU, as a word': 'q=sku-7777-a',
  'one SKU, as a word, by name': 'q=sku-7777-a&sort=name',
  'one SKU, exactly': 'sku=SKU-7777-A',
};

interface Probe {
  /** The probes of one group share a row, which shows the one that grew most. */
  group: string;
  detail?: string;
  query: string;
  timesMs: number[];
}

/** The cursors that paging would reach at each depth. The last leaves a full page to read. */
async function cursorsOf({ db }: GeneratedShop, id: number, sort: Sort): Promise<string[][]> {
  const { key, descending }: Order = ORDERS[sort];
  const width = id === MEASURED.root ? 100 : id === MEASURED.branch ? 10 : 1;
  const places = await db.query<{ k: string; id: string }[]>(
    `SELECT DISTINCT ${key ?? 0} AS k, product_id AS id FROM product_category
     WHERE category_id BETWEEN ? AND ? AND product_id IN (SELECT id FROM product WHERE published = 1)
     ORDER BY k, id`,
    [MEASURED.leaf, MEASURED.leaf + width - 1],
  );
  if (descending) places.reverse();
  return Object.entries(DEPTHS).map(([depth, share]) => {
    const { k, id } = places[Math.floor(share * (places.length - 51))]!;
    const place = { sort, key: key && (key === 'name_key' ? k : Number(k)), id: Number(id) };
    return [depth, share === 0 ? '' : toPage([place, place], 1, (row) => row).nextCursor!];
  });
}

async function probesOf(shop: GeneratedShop): Promise<Probe[]> {
  const probes: Omit<Probe, 'timesMs'>[] = [];
  for (const sort of Object.keys(ORDERS) as Sort[]) {
    for (const [level, id] of Object.entries(MEASURED)) {
      for (const [depth, cursor] of await cursorsOf(shop, id, sort)) {
        const query = `categoryId=${id}&sort=${sort}&cursor=${cursor}`;
        probes.push({ group: `category by ${sort}`, detail: `${level}, ${depth} page`, query });
      }
    }
  }
  for (const [name, query] of Object.entries(SEARCHES)) {
    probes.push({ group: `search for ${name}`, query });
  }
  return probes.map((probe) => ({ ...probe, timesMs: [] }));
}

async function time(shop: GeneratedShop, probe: Probe, round: number): Promise<void> {
  // A limit of its own makes each round's page one that is not cached.
  const path = `/products?${probe.query}&limit=${50 + round}`;
  probe.timesMs.push(await timeUncached(shop, path, probe.detail ? 50 : 1));
}

export const GROWTH_METHOD = `An uncached \`GET /products\` over HTTP with 100,000 products, against the same
request with 10,000: the median of one request at a time. The tree has 1,110 categories. Each order
is tried on a root with half of the products, a branch and a leaf, at the first, middle and last
page of about 50, and six searches are tried too. The rows show the request that grew most, and the rarest word.`;

export async function measureGrowth(
  context: Context,
  name: string,
  shops: [small: GeneratedShop, large: GeneratedShop],
): Promise<Row[]> {
  const [small, large] = (await Promise.all(shops.map(probesOf))) as [Probe[], Probe[]];

  // In turns, so that a slow moment of the machine meets both sizes.
  for (let round = 1; round <= WARM_UP_ROUNDS + (context.quick ? 3 : 15); round++) {
    for (const [index, probe] of small.entries()) {
      await time(shops[0], probe, round);
      await time(shops[1], large[index]!, round);
    }
  }
  const ms = (probe: Probe): number => median(probe.timesMs.slice(WARM_UP_ROUNDS));
  const worst = new Map<string, Row & { baseline: { value: number } }>();
  for (const [index, { group, detail }] of large.entries()) {
    const [value, before] = [ms(large[index]!), ms(small[index]!)];
    const held = worst.get(group);
    if (held && held.value / held.baseline.value > value / before) continue;
    worst.set(group, {
      name: `${name}, ${group}${detail ? ` (${detail})` : ''}`,
      value,
      unit: 'ms',
      baseline: { name: '10,000 products', value: before },
      target: { atMost: 3 },
    });
  }
  const rows = [...worst.values()].sort((a, b) => ratio(b)! - ratio(a)!);
  return rows.map((row, rank) => ({ ...row, detail: rank > 0 && !row.name.endsWith('as a word') }));
}
