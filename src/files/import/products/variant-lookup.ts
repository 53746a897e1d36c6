import { decodeHTMLStrict } from 'entities/decode';
import type { Product, Variant } from '../../../catalog/products/product.schemas.js';

/** Shopify's stand-in for no options. */
export const NO_OPTIONS = 'Default Title';

/**
 * Equal for the same option values, whatever their order, their letter case and the options' names.
 * Version 0.1.0 stored WooCommerce's values with their HTML entities.
 */
export function valuesKey(values: string[]): string {
  return values
    .filter((value) => value && value !== NO_OPTIONS)
    .map((value) => decodeHTMLStrict(value).normalize().toLowerCase())
    .sort()
    .join('\0');
}

/** The variants that a row with these option values could mean. */
export function variantsWithValues(product: Product, values: string[]): Variant[] {
  const key = valuesKey(values);
  const found = product.variants.filter(({ options }) => valuesKey(Object.values(options)) === key);
  // 30 by 32 is not 32 by 30.
  const inOrder = found.filter(({ options }) =>
    Object.values(options).every((value, at) => value === values[at]),
  );
  return inOrder.length > 0 ? inOrder : found;
}
