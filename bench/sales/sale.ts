import { randomUUID } from 'node:crypto';
import { askJson, type Cluster, type JsonRequest } from '../../scripts/harness/index.js';

export const PER_CUSTOMER = 2;
export const ENDLESS_QUOTA = 100_000_000;
const ON_HAND = 1_000_000_000;
const HOUR_MS = 3_600_000;

export interface Sale {
  id: number;
  sku: string;
}

export const runningNow = (): { startsAt: number; endsAt: number } => ({
  startsAt: Date.now() - 1000,
  endsAt: Date.now() + HOUR_MS,
});

/** A new product with plenty on hand. */
export async function addProduct({ url, adminToken: token }: Cluster, sku: string): Promise<void> {
  const product = { name: sku, variants: [{ sku, price: '100' }] };
  await askJson(url, { path: '/products', token, body: product });
  const count = { items: [{ sku, onHand: ON_HAND }] };
  await askJson(url, { path: '/stock/counts', token, key: randomUUID(), body: count });
}

/** A running sale of a new product. */
export async function openSale(cluster: Cluster, sku: string, quota: number): Promise<Sale> {
  await addProduct(cluster, sku);
  const { startsAt, endsAt } = runningNow();
  const body = {
    name: sku,
    startsAt: new Date(startsAt),
    endsAt: new Date(endsAt),
    items: [{ sku, price: '50', quota, perCustomer: PER_CUSTOMER }],
  };
  const token = cluster.adminToken;
  const { id } = await askJson(cluster.url, { path: '/flash-sales', token, body });
  return { id, sku };
}

/** A new customer's order for one unit. */
export function saleOrder({ id, sku }: Sale, token: string): JsonRequest & { key: string } {
  const body = { items: [{ sku, quantity: 1, flashSaleId: id }], customer: randomUUID() };
  return { path: '/stock/deductions', token, key: randomUUID(), body };
}
