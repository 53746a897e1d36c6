import { useLive } from '../client/live.js';
import { number } from '../ui/format.js';

const quantity = (title, field) => ({ title, isNumber: true, cell: (row) => number(row[field]) });

export const LEVEL_COLUMNS = [
  quantity('On hand', 'onHand'),
  quantity('Reserved', 'reserved'),
  quantity('Available', 'available'),
  quantity('Unshipped', 'unshipped'),
];

/** The name of each location, by its code. */
export function useLocationNames() {
  const { data } = useLive('stock/locations', { everyMs: 10_000 });
  return new Map(data?.items.map(({ code, name }) => [code, name]));
}
