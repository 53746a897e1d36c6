import type { Item } from '../item.js';
import { levelAt, type StockedItem } from './levels.js';

// Decides what can be sold, and where it is taken from. It is pure, and changes nothing.

export interface Allocation {
  location: string;
  quantity: number;
}

/** All that an order wants of one tracked SKU. */
export interface Demand {
  item: StockedItem;
  quantity: number;
}

/** Where a demand's units come from, or how many there are if that is too few. */
type Supply = Allocation[] | { available: number };

/** How many units an order can have that may use every location, and may be split. */
export function sellable({ inventoryPolicy, onHand, reserved }: Item): number {
  return inventoryPolicy === 'deny' ? onHand - reserved : Infinity;
}

/**
 * One supply for each demand. The first of `locations` that can fill the whole order does. Failing
 * that, the order is spread over them in turn, or with `split` off goes to the one that comes closest.
 */
export function allocate(demands: Demand[], locations: string[], split: boolean): Supply[] {
  const whole = locations.find((location) => demands.every((each) => fills(location, each)));
  if (whole) return demands.map(({ quantity }) => [{ location: whole, quantity }]);

  const allowed = split ? locations : [closest(demands, locations)];
  return demands.map((demand) => {
    const available = sellableAt(demand.item, allowed);
    return available < demand.quantity ? { available } : spread(demand, allowed);
  });
}

/** A location that is below zero owes units, so the others together never sell past the total. */
function sellableAt(item: StockedItem, locations: string[]): number {
  const total = sellable(item);
  if (total === Infinity) return total;
  return Math.min(
    total,
    locations.reduce((sum, location) => sum + freeAt(item, location), 0),
  );
}

function freeAt(item: StockedItem, location: string): number {
  return Math.max(0, levelAt(item, location).available);
}

/** With units that it has, and no backorder. */
function fills(location: string, { item, quantity }: Demand): boolean {
  return quantity <= Math.min(freeAt(item, location), sellable(item));
}

/** The first of those that lack the fewest units. */
function closest(demands: Demand[], locations: string[]): string {
  const missing = locations.map((location) =>
    demands.reduce(
      (sum, { item, quantity }) => sum + Math.max(0, quantity - sellableAt(item, [location])),
      0,
    ),
  );
  return locations[missing.indexOf(Math.min(...missing))]!;
}

/** What no location has is a backorder at the first. */
function spread({ item, quantity }: Demand, locations: string[]): Allocation[] {
  let wanted = quantity;
  const allocations = locations.map((location) => {
    const taken = Math.min(wanted, freeAt(item, location));
    wanted -= taken;
    return { location, quantity: taken };
  });
  allocations[0]!.quantity += wanted;
  return allocations.filter((allocation) => allocation.quantity > 0);
}
