import { toLineError } from '../../platform/http/lines.js';
import type { Problem } from '../../platform/problem.js';
import { overflows } from '../item.js';
import { levelAt, type LocationLevel } from '../locations/levels.js';
import { DEFAULT_LOCATION } from '../locations/location.js';
import type { Cause, Draft } from './draft.js';
import { moveOnHand } from './effects.js';
import { malformedLines, skipsBadLines } from './request.js';
import type { AdjustmentLine, CorrectionRequest, CountLine, TransferRequest } from './request.js';
import { errorOf, refusalOf, unknownLocations, type Fault } from './refusals.js';

// Counts, adjustments and transfers. They change what is on hand, alike under every policy.

export function decideCorrection(
  draft: Draft,
  request: CorrectionRequest,
  cause: Cause,
): object | Problem {
  const applied: { sku: string }[] = [];
  const faults: Fault[] = [];
  const start = draft.moves.length;
  for (const line of request.items) {
    const fault = correctLine(draft, line, cause);
    if (fault) faults.push(fault);
    else applied.push(line);
  }
  if (faults.length > 0 && !skipsBadLines(request)) {
    draft.undoSince(start);
    return refusalOf(faults);
  }
  const items = draft.withLevels(applied);
  if (request.kind !== 'count' || !request.onError) return { items };
  return { items, errors: [...malformedLines(request).map(toLineError), ...faults.map(errorOf)] };
}

/** Applies one line, or says why not. */
export function correctLine(
  draft: Draft,
  line: CountLine | AdjustmentLine,
  cause: Cause,
): Fault | undefined {
  const { sku, location = DEFAULT_LOCATION } = line;
  const item = draft.itemOnSale(sku);
  if (!item) return { code: 'sku_not_found', sku };
  if (!draft.rows.locations.includes(location))
    return { code: 'location_not_found', sku, location };
  const level = levelAt(item, location);
  const delta = 'delta' in line ? adjustedBy(line, level) : countedBy(line, level);
  if (typeof delta === 'object') return line.location ? { ...delta, location } : delta;
  if (overflows(item, delta, 0)) return { code: 'quantity_too_large', sku };
  moveOnHand(draft, item, location, delta, cause);
}

function countedBy(line: CountLine, { onHand, unshipped }: LocationLevel): number | Fault {
  const { sku, expectedOnHand = onHand } = line;
  if (expectedOnHand !== onHand) return { code: 'count_mismatch', sku, onHand, expectedOnHand };
  return (line.onHand ?? line.onShelf! - unshipped) - onHand;
}

/** A backorder is a promise to a buyer: a unit that is not there cannot be written off. */
function adjustedBy({ sku, delta }: AdjustmentLine, { available }: LocationLevel): number | Fault {
  if (delta >= 0 || -delta <= available) return delta;
  return { code: 'insufficient_stock', sku, requested: -delta, available };
}

/** Each line is an adjustment at either end. */
export function decideTransfer(
  draft: Draft,
  request: TransferRequest,
  cause: Cause,
): object | Problem {
  const { from, to } = request;
  const faults = unknownLocations([from, to], draft.rows.locations);
  const hasBothEnds = faults.length === 0;
  const start = draft.moves.length;
  for (const { sku, quantity } of request.items) {
    if (!draft.itemOnSale(sku)) faults.push({ code: 'sku_not_found', sku });
    else if (hasBothEnds) {
      const fault =
        correctLine(draft, { sku, location: from, delta: -quantity }, cause) ??
        correctLine(draft, { sku, location: to, delta: quantity }, cause);
      if (fault) faults.push(fault);
    }
  }
  if (faults.length === 0) return { from, to, items: draft.withLevels(request.items) };
  draft.undoSince(start);
  return refusalOf(faults);
}
