import { expect } from 'vitest';
import type { Replica } from '../../../scripts/harness/index.js';
import { Recorder } from './client.js';

const SKU = 'followed';
const units = (quantity: number) => ({ items: [{ sku: SKU, quantity }] });

/** The release sells 3, sells 3 through a hold, and holds 3 twice, out of 20. Returns their ids. */
export async function orderOnRelease(release: Replica) {
  const shop = new Recorder(release);
  const keyed = async (path: string, key: string, body: object): Promise<number> =>
    (await shop.expect(201, { path: `/stock/${path}`, key: `${SKU}-${key}`, body })).id;
  const product = { name: SKU, variants: [{ sku: SKU, price: '1' }] };
  await shop.expect(201, { path: '/products', body: product });
  await keyed('counts', 'count', { items: [{ sku: SKU, onHand: 20 }] });
  const ids = {
    deducted: await keyed('deductions', 'deducted', { ...units(3), reference: 'deducted' }),
    confirmed: await keyed('reservations', 'confirmed', { ...units(3), reference: 'confirmed' }),
    held: await keyed('reservations', 'held', units(3)),
    shared: await keyed('reservations', 'shared', units(3)),
  };
  await shop.expect(200, { path: `/stock/reservations/${ids.confirmed}/confirm`, body: {} });
  return ids;
}

export type ReleasedOrders = Awaited<ReturnType<typeof orderOnRelease>>;

/** Edits, cancels and returns them through today's code, with the release running beside it. */
export async function followReleasedOrders(
  ids: ReleasedOrders,
  release: Replica,
  current: Replica,
) {
  const [theirs, ours] = [new Recorder(release), new Recorder(current)];
  let keys = 0;
  const send = (status: number, path: string, quantity: number, method = 'POST') => {
    const key = `${SKU}-${++keys}`;
    return ours.expect(status, { method, path: `/stock/${path}`, key, body: units(quantity) });
  };
  async function expectLevel(onHand: number, reserved: number) {
    for (const shop of [theirs, ours]) {
      const level = await shop.expect(200, { path: `/stock/items/${SKU}` });
      expect(level).toMatchObject({ onHand, reserved });
    }
  }

  await expectLevel(14, 6);
  await send(200, `reservations/${ids.held}`, 4, 'PATCH');
  await send(200, `reservations/${ids.shared}`, 2, 'PATCH');
  await expectLevel(14, 6);
  await send(200, `reservations/${ids.held}/confirm`, 2);
  // The release sells the lines that we wrote.
  await theirs.expect(200, { path: `/stock/reservations/${ids.shared}/confirm`, body: {} });
  await expectLevel(10, 0);

  const sold = { deducted: 3, confirmed: 3, held: 2, shared: 2 };
  for (const [name, id] of Object.entries(ids)) {
    const quantity = sold[name as keyof typeof sold];
    await send(201, `orders/${id}/cancellations`, 1);
    await send(201, `orders/${id}/returns`, 1);
    expect(await send(409, `orders/${id}/returns`, quantity - 1)).toMatchObject({
      code: 'exceeds_order',
    });
    expect(await ours.expect(200, { path: `/stock/orders/${id}` })).toMatchObject({
      reference: quantity === 3 ? name : null,
      customer: null,
      items: [{ sku: SKU, quantity, shipped: 0, cancelled: 1, returned: 1 }],
    });
  }
  await expectLevel(18, 0);
}
