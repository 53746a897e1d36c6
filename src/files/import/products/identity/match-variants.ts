import type { Product, Variant } from '../../../../catalog/products/product.schemas.js';
import { append } from '../../append.js';
import { optionsKey, type FileVariant } from '../file-product.js';
import { valuesKey } from '../variant-lookup.js';
import { derivedSku, looksDerived } from './derived.js';

interface VariantMatches {
  /** The stored variant that each row is. A row that is not here is new. */
  found: Map<FileVariant, Variant>;
  /** The stored variants that no row is. */
  left: Variant[];
}

const valuesOf = ({ options = {} }: Partial<Variant>): string => valuesKey(Object.values(options));

/** When options are renamed, 30 by 32 is still not 32 by 30. */
const valuesInOrder = ({ options = {} }: Partial<Variant>): string =>
  Object.values(options).join('\0');

/** Finds a product's rows among its stored variants: by id, then by SKU, then by options. */
export function matchVariants(rows: FileVariant[], product?: Product): VariantMatches {
  const found = new Map<FileVariant, Variant>();
  if (!product) return { found, left: [] };
  const free = new Set(product.variants);

  /** Pairs each open row with the variant that has its key, if only one variant has. */
  const pairBy = (
    keyOfRow: (row: FileVariant) => string | null | undefined,
    keyOfVariant: (variant: Variant) => string | null,
  ): void => {
    if (found.size === rows.length || free.size === 0) return;
    const byKey = new Map<string | null | undefined, Variant[]>();
    for (const variant of product.variants) append(byKey, keyOfVariant(variant), variant);
    byKey.delete(null);
    for (const row of rows) {
      if (found.has(row)) continue;
      const [variant, another] = byKey.get(keyOfRow(row)) ?? [];
      if (variant && !another && free.delete(variant)) found.set(row, variant);
    }
  };

  const idOf = ({ externalId }: Partial<Variant>): string | null => externalId ?? null;
  const skuOf = ({ sku }: Pick<Variant, 'sku'>): string => sku;
  pairBy(idOf, idOf);
  // Of rows that repeat a SKU, the one with the variant's options is that variant.
  if (new Set(rows.map(skuOf)).size < rows.length) {
    const both = (each: FileVariant | Variant): string => optionsKey(each) + each.sku;
    pairBy(both, both);
  }
  pairBy(skuOf, skuOf);
  pairBy((row) => derivedSku(product.slug, row), skuOf);
  // An unknown SKU in a price list is not a new name for a variant with the same options.
  const mayGoByOptions = (row: FileVariant): boolean => !row.updatesOnly || !row.sku;
  for (const keyOf of [optionsKey, valuesInOrder, valuesOf]) {
    pairBy((row) => (mayGoByOptions(row) ? keyOf(row) : null), keyOf);
  }
  if (rows.length === 1 && product.variants.length === 1 && mayGoByOptions(rows[0]!)) {
    pairBy(
      (row) => (isTheOnlyVariant(row, product.variants[0]!) ? '' : null),
      () => '',
    );
  }
  return { found, left: [...free] };
}

/** As for WooCommerce's simple products, whose attributes version 0.1.0 stored as options. */
function isTheOnlyVariant(row: FileVariant, variant: Variant): boolean {
  if (valuesOf(row)) return false;
  // In a price list, another id is that of the variant's parent.
  if (row.updatesOnly && row.externalId && variant.externalId) return false;
  return row.options !== undefined || !row.sku || looksDerived(variant.sku);
}
