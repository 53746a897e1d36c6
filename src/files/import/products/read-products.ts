import { isDeepStrictEqual } from 'node:util';
import { findHeader, hasHeading, type Header, type Layout } from '../../reading/header.js';
import type { Row } from '../../reading/row.js';
import { readTable } from '../../reading/table.js';
import type { Findings } from '../findings.js';
import { pace } from '../pace.js';
import { optionsKey } from './file-product.js';
import type { FileProduct, FileVariant, ReadContext } from './file-product.js';
import { OWN, SHOPIFY, SHOPIFY_SIGNS, WOOCOMMERCE, WOOCOMMERCE_SIGNS } from './layouts.js';
import { deriveSlugs } from './slugs.js';
import { readVariantRows } from './variant-rows.js';
import { readWooCommerce } from './woocommerce.js';

const NO_HEADER =
  'No header was found. It needs the columns "name" and "price", or those of a Shopify or WooCommerce export in English.';

/** Recognises the kind of file from its header, and reads it. Every product gets its own slug. */
export async function readProducts(text: Buffer, context: ReadContext): Promise<FileProduct[]> {
  const { findings } = context;
  const header = findHeader(text, [OWN, SHOPIFY, WOOCOMMERCE], 1);
  if (!header) throw findings.refusal(1, text.length > 0 ? NO_HEADER : 'The file is empty.');

  const products: FileProduct[] = [];
  for await (const product of await productsIn(text, header, context)) {
    product.variants = distinct(product.variants, findings);
    warnOfEqualOptions(product.variants, findings);
    products.push(product);
    await pace();
  }
  await deriveSlugs(products, findings);
  return products;
}

async function productsIn(
  text: Buffer,
  header: Header,
  context: ReadContext,
): Promise<AsyncIterable<FileProduct>> {
  const rowsOf = async <Field extends string>(layout: Layout<Field>): Promise<Row<Field>[]> => {
    const rows: Row<Field>[] = [];
    await readTable(text, header, layout, context.findings, (row) => rows.push(row));
    return rows;
  };
  if (hasHeading(header, SHOPIFY_SIGNS)) return readVariantRows(await rowsOf(SHOPIFY), context);
  const isOwn = hasHeading(header, OWN.columns.price) || !hasHeading(header, WOOCOMMERCE_SIGNS);
  return isOwn
    ? readVariantRows(await rowsOf(OWN), context)
    : readWooCommerce(await rowsOf(WOOCOMMERCE), context);
}

/** Rows with the same SKU and options are one variant: counting both would double its stock. */
function distinct(variants: FileVariant[], findings: Findings): FileVariant[] {
  if (variants.length === 1) return variants;
  const seen = new Map<string, FileVariant>();
  for (const variant of variants) {
    const key = optionsKey(variant) + variant.sku;
    const first = seen.get(key);
    if (!first) {
      seen.set(key, variant);
    } else if (isDeepStrictEqual({ ...variant, line: first.line }, first)) {
      findings.warn(
        variant.line,
        `This repeats the variant on line ${first.line}, and is skipped.`,
      );
    } else {
      findings.error(
        variant.line,
        `This variant has the SKU and options of line ${first.line}, but other values.`,
      );
    }
  }
  return [...seen.values()];
}

/** Usually two products with one name, or a size in a column that is not an option's. */
function warnOfEqualOptions(variants: FileVariant[], findings: Findings): void {
  const lines = new Map<string, number>();
  for (const variant of variants) {
    const key = optionsKey(variant);
    const first = lines.get(key);
    if (first)
      findings.warn(
        variant.line,
        `This is a variant of the product on line ${first}, and no option tells them apart.`,
      );
    else lines.set(key, variant.line);
  }
}
