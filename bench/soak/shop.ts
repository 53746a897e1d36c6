import { askJson, type Cluster } from '../../scripts/harness/index.js';

const PRODUCTS = 20;
const UNITS = 10_000_000;
export const SHORT_SALES = 20;

export interface SoakShop {
  productIds: number[];
  skus: string[];
  /** Runs throughout, and is the only way to buy its SKU. */
  sale: { id: number; sku: string };
}

/** Products that never run out, one long sale, and short ones that follow each other. */
export async function fillShop({ url, adminToken }: Cluster, seconds: number): Promise<SoakShop> {
  const post = (path: string, body: object): Promise<{ id: number }> =>
    askJson(url, { path, body, token: adminToken, key: 'first-count' });
  const skus = Array.from({ length: PRODUCTS }, (_, index) => `soak-${index}`);
  const sku = 'soak-drop';
  const productIds: number[] = [];
  for (const name of [sku, ...skus]) {
    productIds.push((await post('/products', { name, variants: [{ sku: name, price: '5' }] })).id);
  }
  await post('/stock/counts', { items: [sku, ...skus].map((sku) => ({ sku, onHand: UNITS })) });

  const now = Date.now();
  const after = (share: number): string => new Date(now + share * seconds * 1000).toISOString();
  for (let turn = 1; turn <= SHORT_SALES; turn++) {
    await post('/flash-sales', {
      name: `Offer ${turn}`,
      startsAt: after((turn - 0.5) / SHORT_SALES),
      endsAt: after(turn / SHORT_SALES),
      items: [{ sku: skus[turn % PRODUCTS], price: '4' }],
    });
  }
  const { id } = await post('/flash-sales', {
    name: 'Drop',
    startsAt: 'now',
    endsAt: after(2),
    exclusive: true,
    items: [{ sku, price: '3', quota: UNITS, perCustomer: 1 }],
  });
  return { productIds, skus, sale: { id, sku } };
}

/** By the sale's own count, and by what has left the shelf. */
export async function unitsSold(
  { url, adminToken: token }: Cluster,
  { id, sku }: SoakShop['sale'],
): Promise<{ bySale: number; byStock: number }> {
  const path = `/admin/flash-sales/${id}`;
  const { items } = await askJson<{ items: { sold: number }[] }>(url, { path, token });
  const level = await askJson<{ onHand: number }>(url, { path: `/stock/items/${sku}`, token });
  return { bySale: items[0]!.sold, byStock: UNITS - level.onHand };
}
