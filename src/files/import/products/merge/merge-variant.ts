import type { InventoryPolicy } from '../../../../stock/index.js';
import type { Variant } from '../../../../catalog/products/product.schemas.js';
import { quote } from '../../findings.js';
import { given } from '../file-product.js';
import type { SettledRow } from '../identity/settle-skus.js';
import { mergeCode } from '../leading-zeros.js';
import { valuesKey } from '../variant-lookup.js';
import { mergePrices, type PriceContext } from './merge-prices.js';

interface VariantContext extends PriceContext {
  optionColumns?: number;
  /** The product's stored variants. */
  siblings: Variant[];
}

export function mergeVariant(settled: SettledRow, context: VariantContext): Variant {
  const { row, stored, sku } = settled;
  const { price, compareAtPrice } = mergePrices(row, stored, context);
  return {
    sku,
    price,
    compareAtPrice,
    barcode: mergeCode(row.barcode, stored?.barcode ?? null, row.line, context.findings),
    image: given(row.image, stored?.image ?? null),
    options: optionsOf(settled, context),
    inventoryPolicy: policyOf(settled, context),
    externalId: mergeCode(row.externalId, stored?.externalId ?? null, row.line, context.findings),
    weightGrams: given(row.weightGrams, stored?.weightGrams ?? null),
    metadata: row.metadata ?? stored?.metadata ?? {},
  };
}

function optionsOf({ row, stored }: SettledRow, context: VariantContext): Variant['options'] {
  const before = stored?.options ?? {};
  if (!row.hasUnnamedOptions) return mergeNamed(row.options, before, context.optionColumns);
  if (valuesKey(Object.values(row.options ?? {})) !== valuesKey(Object.values(before))) {
    context.findings.warn(
      row.line,
      'The file has no option names, so the options stay as they are.',
    );
  }
  return before;
}

/** Options or attributes. A file with too few columns for the stored ones cannot mean to drop any. */
export function mergeNamed<Value>(
  inFile: Record<string, Value> | undefined,
  stored: Record<string, Value>,
  columns = Infinity,
): Record<string, Value> {
  if (!inFile) return stored;
  return Object.keys(stored).length > columns ? { ...stored, ...inFile } : inFile;
}

function policyOf(settled: SettledRow, context: VariantContext): InventoryPolicy {
  const before = settled.stored?.inventoryPolicy ?? policyOfNew(settled, context);
  const { tracked = before !== 'untracked', backorders = before === 'continue' } = settled.row;
  if (tracked) return backorders ? 'continue' : 'deny';
  if (settled.stored && before !== 'untracked') {
    const message = `${quote(settled.sku)} becomes untracked, and sells without limit.`;
    context.findings.warn(settled.row.line, message);
  }
  return 'untracked';
}

/** Among variants whose units are counted, a new one must not sell without limit. */
function policyOfNew({ row }: SettledRow, { siblings, findings }: VariantContext): InventoryPolicy {
  if (row.quantity !== undefined || row.startsTracked || row.tracked !== undefined) return 'deny';
  const tracked = siblings.find(({ inventoryPolicy }) => inventoryPolicy !== 'untracked');
  if (!tracked) return 'untracked';
  const message =
    'This new variant has no quantity. It is tracked like the others, and starts at 0.';
  findings.warn(row.line, message);
  return tracked.inventoryPolicy;
}
