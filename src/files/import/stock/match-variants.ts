import type { Product } from '../../../catalog/products/product.schemas.js';
import { quote, quoteAll, type Findings } from '../findings.js';
import { looksDerived } from '../products/identity/derived.js';
import { variantsWithValues } from '../products/variant-lookup.js';
import type { FileCount } from './read-counts.js';

/** The SKU that a count is about. Reports an error and gives none if that would be a guess. */
export function skuOf(
  { line, sku, product: named }: FileCount,
  isKnown: (sku: string) => boolean,
  products: Map<string, Product>,
  findings: Findings,
): string | undefined {
  const product = named && products.get(named.slug);
  const variants = product ? variantsWithValues(product, named.optionValues) : [];
  const byOptions = variants.length === 1 ? variants[0]!.sku : undefined;

  if (isKnown(sku)) {
    if (byOptions === undefined || byOptions === sku) return sku;
    // Shopify lets variants share a SKU. Here one of them has it, and the others have derived ones.
    if (looksDerived(byOptions)) return byOptions;
    const other = `but its handle and options are those of ${quote(byOptions)}`;
    return void findings.error(line, `This row has the SKU ${quote(sku)}, ${other}.`);
  }
  if (byOptions !== undefined) {
    if (sku && !looksDerived(byOptions)) {
      const found = `${quote(byOptions)} has this handle and options, and is counted`;
      findings.warn(line, `There is no SKU ${quote(sku)}. ${found}.`);
    }
    return byOptions;
  }
  if (sku || !named) {
    const hint = /^\d+$/.test(sku) ? ' A spreadsheet may have dropped its leading zeros.' : '';
    return void findings.error(line, `There is no SKU ${quote(sku)}.${hint}`);
  }
  if (!product) return void findings.error(line, `There is no product ${quote(named.slug)}.`);
  const values = quoteAll(named.optionValues.filter(Boolean));
  const count = variants.length === 0 ? 'no variant' : 'several variants';
  const options = values ? `the options ${values}` : 'no options';
  findings.error(line, `${quote(named.slug)} has ${count} with ${options}. Give the row a SKU.`);
  return undefined;
}
