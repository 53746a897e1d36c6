import type { LineError } from '../../platform/http/lines.js';
import { Problem } from '../../platform/problem.js';
import { MAX_QUANTITY } from '../item.js';
import type { Fault } from './rules.js';

/** An unknown SKU decides the status, then a conflict, then a quantity that is too large. */
export function refusalOf(faults: Fault[]): Problem {
  const errors = faults.map(errorOf);
  const unknown = errors.find(({ code }) => code === 'sku_not_found');
  if (unknown) return new Problem(404, unknown.code, unknown.detail, { errors });

  const conflict = errors.find(({ code }) => code !== 'invalid_request');
  if (!conflict) {
    return Problem.invalidFields(errors.map((e) => ({ field: 'items', message: e.detail, ...e })));
  }
  const member = conflict.code === 'count_mismatch' ? 'mismatches' : 'shortages';
  const figures = faults.flatMap(({ code, ...rest }) => (code === conflict.code ? [rest] : []));
  return new Problem(409, conflict.code, conflict.detail, { [member]: figures, errors });
}

export function errorOf(fault: Fault): LineError {
  return { sku: fault.sku, code: fault.code, detail: detailOf(fault) };
}

function detailOf(fault: Fault): string {
  const sku = JSON.stringify(fault.sku);
  switch (fault.code) {
    case 'sku_not_found':
      return `There is no sku ${sku}.`;
    case 'count_mismatch':
      return `SKU ${sku} has ${fault.onHand} on hand, not the expected ${fault.expectedOnHand}.`;
    case 'insufficient_stock':
      return `SKU ${sku} has ${fault.available} available, and ${fault.requested} requested.`;
    case 'invalid_request':
      return `A quantity of SKU ${sku} would go past ±${MAX_QUANTITY}.`;
  }
}
