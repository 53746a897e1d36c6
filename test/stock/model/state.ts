/** All that the model knows. It counts nothing ahead: levels and totals are worked out from the units. */
export interface Model {
  now: number;
  /** By priority. */
  locations: string[];
  items: Record<string, { policy: string; onHand: Record<string, number> }>;
  sale: { phase: 'coming' | 'running' | 'ended'; exclusive: boolean };
  /** By key: the request that used it. */
  keys: Record<string, string>;
  /** Reservations and deductions, by the key that made them. */
  orders: Record<string, Order>;
}

export interface Terms {
  /** Whether its line for `SALE.sku` names the sale. */
  inSale: boolean;
  customer: string;
  awaitsShipment: boolean;
  locations?: string[];
  split: boolean;
}

export interface Order extends Terms {
  status: 'held' | 'confirmed' | 'released' | 'expired';
  expiresAt: number;
  units: Unit[];
}

export interface Unit {
  sku: string;
  /** Null if the SKU was untracked when the unit was taken. */
  location: string | null;
  state: 'held' | 'sold' | 'shipped' | 'cancelled' | 'returned';
}

export type Lines = Record<string, number>;

export const SALE = { sku: 'a', quota: 5, perCustomer: 3 };
export const TTL_SECONDS = 10;

function countUnits(model: Model, counts: (unit: Unit, order: Order) => boolean): number {
  const orders = Object.values(model.orders);
  return orders.flatMap((order) => order.units.filter((unit) => counts(unit, order))).length;
}

export function levelAt(model: Model, sku: string, location: string) {
  const count = (state: string, ofOrder: (order: Order) => boolean = () => true) =>
    countUnits(
      model,
      (unit, order) =>
        unit.sku === sku && unit.location === location && unit.state === state && ofOrder(order),
    );
  const [onHand, reserved] = [model.items[sku]!.onHand[location] ?? 0, count('held')];
  const unshipped = count('sold', (order) => order.awaitsShipment);
  return { onHand, reserved, available: onHand - reserved, unshipped };
}

/** The units that use up the quota, or one customer's allowance. A return gives back neither. */
export function saleUnits(model: Model, customer?: string) {
  const count = (...states: string[]) =>
    countUnits(
      model,
      ({ sku, state }, order) =>
        sku === SALE.sku &&
        order.inSale &&
        states.includes(state) &&
        order.customer === (customer ?? order.customer),
    );
  return { held: count('held'), sold: count('sold', 'shipped', 'returned') };
}
