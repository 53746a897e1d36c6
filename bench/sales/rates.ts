import { askJson, type Cluster } from '../../scripts/harness/index.js';
import { drive, ordersOf, saleOrdersOf } from '../stock/load.js';
import { type Context, inTurns, type Row } from '../support/index.js';
import { addProduct, openSale, saleOrder } from './sale.js';
import type { Seller } from './sellers.js';

const ROUNDS = 5;
const ROUND_SECONDS = 2;
const WARM_UP_ROUNDS = 2;

/** Sale orders and refusals, beside plain orders for a hot SKU and beside each recipe. */
export async function rates(
  context: Context,
  cluster: Cluster,
  service: Seller,
  recipes: Record<string, Seller>,
): Promise<Row[]> {
  await addProduct(cluster, 'hot');
  const soldOut = await openSale(cluster, 'sold-out', 1);
  await askJson(cluster.url, saleOrder(soldOut, service.token));

  const rateOf = (seller: Seller, script: string, status: number) => async () => {
    const load = { script, seconds: ROUND_SECONDS, statuses: [status] };
    const { perSecond } = await drive(seller.servers, seller.token, load);
    await seller.settled();
    return perSecond;
  };
  const selling = (seller: Seller) =>
    rateOf(seller, saleOrdersOf(seller.sale.sku, seller.sale.id), 201);
  const ours = {
    plain: rateOf(service, ordersOf(['"hot"']), 201),
    sale: selling(service),
    refusals: rateOf(service, saleOrdersOf(soldOut.sku, soldOut.id), 409),
  };
  const theirs = Object.fromEntries(
    Object.entries(recipes).map(([name, recipe]) => [name, selling(recipe)]),
  );
  await inTurns(WARM_UP_ROUNDS, ours);
  await inTurns(1, theirs);
  const rate: Record<string, number> & Record<keyof typeof ours, number> = await inTurns(
    context.quick ? 3 : ROUNDS,
    { ...ours, ...theirs },
  );

  const plain = { name: 'plain orders for one hot SKU', value: rate.plain };
  const orders = { name: 'Sale orders', value: rate.sale, unit: 'orders/s' };
  const refusals = { name: 'Refusals after the sell-out', value: rate.refusals, unit: 'orders/s' };
  return [
    { ...orders, baseline: plain, target: { atLeast: 0.8 } },
    { ...refusals, baseline: plain, target: { atLeast: 2 } },
    { ...refusals, baseline: { name: 'sale orders', value: rate.sale }, target: { atLeast: 2 } },
    ...Object.keys(recipes).map((name) => ({ ...orders, baseline: { name, value: rate[name]! } })),
  ];
}
