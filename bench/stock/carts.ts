import { type Context, inTurns, type Row } from '../support/index.js';
import { EVERY_KIND, type Orders, type Shop } from './shops.js';

const ROUNDS = 3;
const ROUND_SECONDS = 2;
const CROWD = 1000;

/** Real carts beside release 0.1.0. `network` ends the name of each row. */
export async function carts(
  context: Context,
  shops: Record<'ours' | 'release', Shop>,
  network = '',
): Promise<Row[]> {
  const rivals: Record<string, () => Promise<number>> = {};
  for (const orders of EVERY_KIND) {
    for (const [name, shop] of Object.entries(shops)) {
      rivals[`${name} ${orders}`] = async () => (await shop.sell(orders, ROUND_SECONDS)).perSecond;
    }
  }
  const rates = await inTurns(context.quick ? 1 : ROUNDS, rivals);
  for (const orders of ['zipf', 'twenty'] as const) {
    await shops.ours.sell(orders, context.seconds(5), CROWD);
  }

  const row = (name: string, orders: Orders) => ({
    name: name + network,
    unit: 'orders/s',
    value: rates[`ours ${orders}`]!,
    baseline: { name: 'release 0.1.0', value: rates[`release ${orders}`]! },
  });
  const uniform = row('Carts drawn evenly from 10,000 SKUs', 'uniform');
  const zipf = row('Carts drawn by Zipf', 'zipf');
  const twenty = row('Carts from 20 SKUs', 'twenty');
  const besideEven = {
    baseline: { name: 'carts drawn evenly', value: uniform.value },
    target: { atLeast: 0.8 },
    detail: true,
  };
  const detail = network !== '';
  return [
    { ...uniform, target: { atLeast: 1 }, detail },
    zipf,
    { ...zipf, ...besideEven },
    { ...twenty, detail },
    { ...twenty, ...besideEven },
    { ...row('One hot SKU', 'hot'), target: { atLeast: 1.25 }, detail },
    {
      name: `503s in those runs, and with 1,000 connections${network}`,
      value: shops.ours.failed,
      unit: 'orders',
      target: { atMost: 0 },
      detail: true,
    },
  ];
}
