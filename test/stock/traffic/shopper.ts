import { randomInt, randomUUID } from 'node:crypto';
import type { Line } from './expected.js';
import type { Traffic } from './traffic.js';

export const LOCATIONS = ['default', 'north', 'south'];
export const SALE_SKU = 'traffic-sale';
/** It keeps running out, and is restocked a few units at a time. */
export const SCARCE_SKU = 'traffic-scarce';
/** Of every key and reference. */
export const PREFIX = 'traffic-';

export const anyOf = <T>(list: T[]): T => list[randomInt(list.length)]!;
const oneIn = (times: number) => randomInt(times) === 0;
const plain = (lines: Line[]) => lines.map(({ sku, quantity }) => ({ sku, quantity }));
const unitsOf = (sku: string, lines: Line[]) =>
  lines.find((line) => line.sku === sku)?.quantity ?? 0;

/** At least one unit of the first line, and any number of each other's. */
function someOf(lines: Line[]): Line[] {
  return lines
    .map(({ sku, quantity }, at) => ({ sku, quantity: randomInt(at === 0 ? 1 : 0, quantity + 1) }))
    .filter(({ quantity }) => quantity > 0);
}

function without(lines: Line[], taken: Line[]): Line[] {
  return lines
    .map(({ sku, quantity }) => ({ sku, quantity: quantity - unitsOf(sku, taken) }))
    .filter(({ quantity }) => quantity > 0);
}

/** Does one random piece of a shop's work after another, and notes what each answer implies. */
export class Shopper {
  private reference = '';

  /** Nobody else uses `ownSku`, so what a count of it changes is known. */
  constructor(
    private readonly traffic: Traffic,
    private readonly ownSku: string,
  ) {}

  private get expected() {
    return this.traffic.expected;
  }

  next(): Promise<void> {
    this.reference = PREFIX + randomUUID();
    const roll = randomInt(20);
    if (roll === 0) return this.count();
    if (roll === 1) return this.adjust();
    if (roll === 2) return this.transfer();
    return this.order();
  }

  private keyed(name: string, path: string, body: object, method = 'POST') {
    return this.traffic.operate(name, { method, path, body, key: PREFIX + randomUUID() });
  }

  private async count() {
    const { ownSku: sku, reference } = this;
    const [location, onHand] = [anyOf(LOCATIONS), randomInt(50, 100)];
    const level = this.expected.level(sku, location);
    const counted = oneIn(2) ? { onHand } : { onShelf: onHand + level.unshipped };
    await this.keyed('count', 'counts', { items: [{ sku, location, ...counted }], reference });
    this.expected.change(reference, sku, location, onHand - level.onHand);
  }

  private async adjust() {
    const { reference } = this;
    const line = { sku: SCARCE_SKU, location: anyOf(LOCATIONS), delta: anyOf([-1, 2, 4]) };
    const body = { items: [line], reason: 'delivery', reference };
    if (!(await this.keyed('adjustment', 'adjustments', body))) return;
    this.expected.change(reference, line.sku, line.location, line.delta);
  }

  private async transfer() {
    const from = anyOf(LOCATIONS);
    const to = anyOf(LOCATIONS.filter((location) => location !== from));
    const sku = anyOf([SCARCE_SKU, SALE_SKU, anyOf(this.traffic.skus)]);
    const body = { from, to, items: [{ sku, quantity: 2 }] };
    if (!(await this.keyed('transfer', 'transfers', body))) return;
    this.expected.change(this.reference, sku, from, -2);
    this.expected.change(this.reference, sku, to, 2);
  }

  private cart(): Line[] {
    const line = (sku: string) => ({ sku, quantity: randomInt(1, 4) });
    const lines: Line[] = [line(oneIn(8) ? this.ownSku : anyOf(this.traffic.skus))];
    if (oneIn(8)) lines.push(line(SCARCE_SKU));
    if (oneIn(4)) lines.push({ ...line(SALE_SKU), flashSaleId: this.expected.sale.id });
    return lines;
  }

  private async order() {
    const { reference, expected } = this;
    // A few customers at a time, so that some reach the limit and the sale still goes on.
    const customer = `customer-${Math.floor(expected.sale.sold / 2) + randomInt(8)}`;
    const awaitsShipment = oneIn(2);
    const body = {
      ...{ items: this.cart(), reference, customer, awaitsShipment },
      ...(oneIn(2) && { locations: LOCATIONS.toReversed().slice(0, 2), split: oneIn(2) }),
    };
    const order = await (oneIn(2) ? this.keyed('deduction', 'deductions', body) : this.hold(body));
    if (!order) return;
    expected.changeEach(reference, order.items, -1, awaitsShipment ? 1 : 0);
    const cancelled = await this.followUp(order.id, plain(order.items), awaitsShipment);
    expected.soldInSale(customer, unitsOf(SALE_SKU, without(order.items, cancelled)));
  }

  /** Returns the confirmed reservation, if it comes to that. */
  private async hold(body: object) {
    const ttlSeconds = oneIn(10) ? 1 : 3600;
    const held = await this.keyed('reservation', 'reservations', { ...body, ttlSeconds });
    if (!held || ttlSeconds === 1) return undefined;

    const path = `reservations/${held.id}`;
    const step = (name: string, body = {}) =>
      this.traffic.operate(name, { path: `${path}/${name}`, body });
    const edited = oneIn(3) && (await this.keyed('edit', path, { items: this.cart() }, 'PATCH'));
    if (oneIn(6)) await step('extend', { ttlSeconds });
    if (oneIn(5)) {
      await step('release');
      return undefined;
    }
    const lines = plain((edited || held).items);
    const items = oneIn(3) ? someOf(lines) : undefined;
    const confirmed = await step('confirm', { items });
    const sorted = (list: Line[]) => list.map(({ sku, quantity }) => [sku, quantity]).sort();
    this.expected.compare(path, sorted(confirmed.items), sorted(items ?? lines));
    return confirmed;
  }

  /** Ships, cancels and takes back some of an order. Returns what was cancelled. */
  private async followUp(id: number, sold: Line[], awaitsShipment: boolean) {
    const take = async (name: string, from: Line[], restock?: boolean, unshipped = 0) => {
      if (from.length === 0 || oneIn(2)) return [];
      const items = someOf(from);
      const answer = await this.keyed(name, `orders/${id}/${name}s`, { items, restock });
      this.expected.changeEach(this.reference, answer.items, restock ? 1 : 0, unshipped);
      return items;
    };
    if (oneIn(2)) return [];
    const shipped = awaitsShipment ? await take('shipment', sold, undefined, -1) : [];
    const open = without(sold, shipped);
    const cancelled = await take('cancellation', open, !oneIn(4), awaitsShipment ? -1 : 0);
    const returnable = awaitsShipment ? shipped : without(open, cancelled);
    const returned = await take('return', returnable, !oneIn(4));

    const { items } = await this.traffic.read(`/stock/orders/${id}`);
    for (const { sku } of sold) {
      const line = items.find((each: Line) => each.sku === sku);
      this.expected.compare(
        `Order ${id}, ${sku}`,
        [line.quantity, line.shipped, line.cancelled, line.returned],
        [sold, shipped, cancelled, returned].map((lines) => unitsOf(sku, lines)),
      );
    }
    return cancelled;
  }
}
