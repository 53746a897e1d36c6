import { overflows } from '../item.js';
import { allocate, type Allocation, type Demand } from '../locations/allocator.js';
import { takeUnits, type OrderLine, type Part, type SaleClaim } from '../part.js';
import type { OrderOptions } from '../reservation.js';
import type { Draft } from './draft.js';
import { unknownLocations, type Fault } from './refusals.js';
import { claimOf } from './sale-rules.js';

interface OrderPlan {
  parts: Part[];
  /** If there is any, the order takes nothing. */
  faults: Fault[];
}

/** Which units these lines would sell or hold, and why any of them cannot. It changes nothing. */
export function planOrder(
  draft: Draft,
  lines: OrderLine[],
  options: OrderOptions,
  holds: boolean,
): OrderPlan {
  const { customer, locations = draft.rows.locations, split = true } = options;
  const faults = options.locations ? unknownLocations(locations, draft.rows.locations) : [];
  const claims = lines.map((line): SaleClaim | Fault | null =>
    draft.itemOnSale(line.sku)
      ? claimOf(draft, line, customer)
      : { code: 'sku_not_found', sku: line.sku },
  );
  const allowed = lines.filter((_, at) => !isFault(claims[at]));
  // With an unknown location, it cannot be said what is short.
  const demands = faults.length > 0 ? [] : demandsOf(draft, allowed);
  const supplies = supply(demands, locations, split, holds);

  const parts: Part[] = [];
  for (const [at, { sku, quantity }] of lines.entries()) {
    const sale = claims[at]!;
    const units = supplies.get(sku);
    if (isFault(sale)) faults.push(sale);
    else if (isFault(units)) faults.push(units);
    else if (!units) parts.push({ sku, quantity, location: null, sale });
    else {
      for (const each of takeUnits(units, quantity)) {
        parts.push({ sku, quantity: each.quantity, location: each.location, sale });
      }
    }
  }
  return { parts, faults };
}

function isFault(outcome: object | null | undefined): outcome is Fault {
  return !!outcome && 'code' in outcome;
}

/** One for each tracked SKU, which can have a line in a sale and an ordinary one. */
function demandsOf(draft: Draft, lines: OrderLine[]): Demand[] {
  const demands: Demand[] = [];
  for (const { sku, quantity } of lines) {
    const item = draft.rows.items.get(sku)!;
    const earlier = demands.find((demand) => demand.item === item);
    if (earlier) earlier.quantity += quantity;
    else if (item.inventoryPolicy !== 'untracked') demands.push({ item, quantity });
  }
  return demands;
}

/** By SKU. */
function supply(
  demands: Demand[],
  locations: string[],
  split: boolean,
  holds: boolean,
): Map<string, Allocation[] | Fault> {
  const supplies = new Map<string, Allocation[] | Fault>();
  for (const [at, units] of allocate(demands, locations, split).entries()) {
    const { item, quantity: requested } = demands[at]!;
    const { sku } = item;
    if ('available' in units)
      supplies.set(sku, { code: 'insufficient_stock', sku, requested, available: units.available });
    else if (overflows(item, holds ? 0 : -requested, holds ? requested : 0))
      supplies.set(sku, { code: 'quantity_too_large', sku });
    else supplies.set(sku, units);
  }
  return supplies;
}
