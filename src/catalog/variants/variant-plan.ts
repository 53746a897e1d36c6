import { toLineError } from '../../platform/http/lines.js';
import type { CheckedLines, LineError, MalformedLine } from '../../platform/http/lines.js';
import { Problem } from '../../platform/problem.js';
import { parsePrice, priceRule, toStoredPrice } from '../products/money.js';
import type { StoredVariant, VariantChange, VariantColumns } from './variant-store.js';
import type { VariantLine } from './variant.schemas.js';

export interface VariantPlan {
  changes: VariantChange[];
  unchanged: number;
  malformed: MalformedLine[];
  /** The lines whose SKU no product has. */
  unknown: MalformedLine[];
}

const PRICES = [
  ['price', 'price_e4'],
  ['compareAtPrice', 'compare_at_price_e4'],
] as const;

/** What each line would do to its variant. It changes nothing itself. */
export function planVariants(
  lines: CheckedLines<VariantLine>,
  variants: Map<string, StoredVariant>,
  defaultCurrency: string,
): VariantPlan {
  const malformed = [...lines.malformed];
  const plan: VariantPlan = { changes: [], unchanged: 0, malformed, unknown: [] };
  for (const [at, line] of lines.valid) {
    const { sku } = line;
    const stored = variants.get(sku);
    if (!stored) {
      plan.unknown.push({ sku, path: ['items', at, 'sku'], message: 'is in no product' });
      continue;
    }
    const currency = stored.currency ?? defaultCurrency;
    const columns = changedColumns(line, stored, currency);
    if (typeof columns === 'string') {
      malformed.push({ sku, path: ['items', at, columns], message: priceRule(currency) });
    } else if (Object.keys(columns).length > 0) {
      plan.changes.push({ stored, columns });
    } else {
      plan.unchanged++;
    }
  }
  return plan;
}

/** The columns that the line would change, or the name of a price that does not fit the currency. */
function changedColumns(
  line: VariantLine,
  stored: StoredVariant,
  currency: string,
): Partial<VariantColumns> | string {
  const columns: Record<string, unknown> = {};
  const set = (column: keyof VariantColumns, value: unknown): void => {
    if (value !== undefined && value !== stored[column]) columns[column] = value;
  };
  for (const [field, column] of PRICES) {
    const text = line[field];
    const price = typeof text === 'string' ? parsePrice(text, currency) : text;
    if (price === undefined && text !== undefined) return field;
    set(column, price && toStoredPrice(price));
  }
  set('barcode', line.barcode);
  set('inventory_policy', line.inventoryPolicy);
  set('weight_grams', line.weightGrams);
  return columns;
}

type BadLines = Pick<VariantPlan, 'malformed' | 'unknown'>;

export function errorsOf({ malformed, unknown }: BadLines): LineError[] {
  const notFound = ({ sku }: MalformedLine): LineError => {
    return { sku, code: 'sku_not_found', detail: `There is no sku ${JSON.stringify(sku)}.` };
  };
  return [...malformed.map(toLineError), ...unknown.map(notFound)];
}

/** 400 if a line is malformed, and otherwise 404. Either lists every bad line. */
export function refusalOf(plan: BadLines): Problem {
  const errors = errorsOf(plan);
  if (plan.malformed.length === 0) {
    return new Problem(404, 'sku_not_found', errors[0]!.detail, { errors });
  }
  return Problem.invalidFields(
    [...plan.malformed, ...plan.unknown].map(({ path, message }, at) => ({
      field: path.join('.'),
      message,
      ...errors[at],
    })),
  );
}
