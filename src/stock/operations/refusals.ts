import type { LineError } from '../../platform/http/lines.js';
import { Problem } from '../../platform/problem.js';
import { MAX_QUANTITY } from '../item.js';

/** Why a line cannot be applied. `sku` is null for a fault of the whole request. */
export type Fault = { sku: string | null; location?: string } & (
  | { code: 'sku_not_found' }
  | { code: 'location_not_found' }
  | { code: 'exceeds_reservation'; requested: number; left: number }
  | { code: 'exceeds_order'; requested: number; left: number; verb: string }
  | { code: 'count_mismatch'; onHand: number; expectedOnHand: number }
  | { code: 'insufficient_stock'; requested: number; available: number }
  | { code: 'quantity_too_large' }
  | { code: 'flash_sale_not_found' | 'sale_only' | 'customer_required'; flashSaleId: number }
  | { code: 'sale_not_started' | 'sale_ended'; flashSaleId: number; at: number }
  | {
      code: 'sale_sold_out' | 'customer_limit';
      flashSaleId: number;
      requested: number;
      left: number;
    }
);

/** The faults that are answered as `invalid_request`, and the field that each is about. */
const INVALID_FIELDS: Partial<Record<Fault['code'], string>> = {
  quantity_too_large: 'items',
  customer_required: 'customer',
};

/** The conflicts whose figures are listed apart, and under which name. */
const FIGURES: Record<string, string> = {
  count_mismatch: 'mismatches',
  insufficient_stock: 'shortages',
};

/** Something unknown decides the status, then a conflict, then an invalid request. */
export function refusalOf(faults: Fault[]): Problem {
  const errors = faults.map(errorOf);
  const unknown = errors.find(({ code }) => code.endsWith('_not_found'));
  if (unknown) return new Problem(404, unknown.code, unknown.detail, { errors });

  const conflict = errors.find(({ code }) => code !== 'invalid_request');
  if (!conflict) {
    const fieldOf = (at: number): string => INVALID_FIELDS[faults[at]!.code]!;
    return Problem.invalidFields(
      errors.map((error, at) => ({ field: fieldOf(at), message: error.detail, ...error })),
    );
  }
  const members: Record<string, unknown> = {};
  for (const [listed, name] of Object.entries(FIGURES)) {
    const figures = faults.flatMap(({ code, ...rest }) => (code === listed ? [rest] : []));
    if (figures.length > 0) members[name] = figures;
  }
  return new Problem(409, conflict.code, conflict.detail, { ...members, errors });
}

export function unknownLocations(codes: string[], existing: string[]): Fault[] {
  const unknown = codes.filter((code) => !existing.includes(code));
  return unknown.map((location) => ({ code: 'location_not_found', sku: null, location }));
}

export function errorOf(fault: Fault): LineError {
  const code = INVALID_FIELDS[fault.code] ? 'invalid_request' : fault.code;
  return { sku: fault.sku, code, detail: detailOf(fault) };
}

function detailOf(fault: Fault): string {
  const sku = JSON.stringify(fault.sku);
  const there = fault.location ? ` at "${fault.location}"` : '';
  switch (fault.code) {
    case 'location_not_found':
      return `There is no location "${fault.location}".`;
    case 'exceeds_reservation':
      return `The reservation holds ${fault.left} of SKU ${sku}, and ${fault.requested} requested.`;
    case 'exceeds_order':
      return `The order has ${fault.left} of SKU ${sku}${there} that can be ${fault.verb}, and ${fault.requested} requested.`;
    case 'sku_not_found':
      return `There is no sku ${sku}.`;
    case 'count_mismatch':
      return `SKU ${sku} has ${fault.onHand} on hand${there}, not the expected ${fault.expectedOnHand}.`;
    case 'insufficient_stock':
      return `SKU ${sku} has ${fault.available} available${there}, and ${fault.requested} requested.`;
    case 'quantity_too_large':
      return `A quantity of SKU ${sku} would go past ±${MAX_QUANTITY}.`;
    case 'flash_sale_not_found':
      return `There is no flash sale ${fault.flashSaleId} that has SKU ${sku}.`;
    case 'sale_only':
      return `SKU ${sku} sells only through flash sale ${fault.flashSaleId}.`;
    case 'customer_required':
      return `Flash sale ${fault.flashSaleId} limits SKU ${sku} for each customer, so name the customer.`;
    case 'sale_not_started':
      return `Flash sale ${fault.flashSaleId} starts at ${new Date(fault.at).toISOString()}.`;
    case 'sale_ended':
      return `Flash sale ${fault.flashSaleId} ended at ${new Date(fault.at).toISOString()}.`;
    case 'sale_sold_out':
      return `Flash sale ${fault.flashSaleId} has ${fault.left} of SKU ${sku} left, and ${fault.requested} requested.`;
    case 'customer_limit':
      return `This customer may have ${fault.left} more of SKU ${sku} in flash sale ${fault.flashSaleId}, and ${fault.requested} requested.`;
  }
}
