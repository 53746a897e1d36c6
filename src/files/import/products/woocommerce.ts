import { z } from 'zod';
import { productFields } from '../../../catalog/products/product.schemas.js';
import { append } from '../append.js';
import { YES_OR_NO } from '../../reading/row.js';
import { quote, type Findings } from '../findings.js';
import { pace } from '../pace.js';
import * as cells from './cells.js';
import type { FileProduct, FileVariant, ReadContext } from './file-product.js';
import { valuesIn, wooVariant, type WooRow } from './woocommerce-variant.js';

/** 0 is private, -1 a draft, and 2 pending review. */
const PUBLISHED = { ...YES_OR_NO, '-1': false, 2: false };
const SUPPORTED = ['simple', 'variable', 'variation'];
const position = z.int();

/** WooCommerce's export: a row for each product, and one, anywhere, for each variation. */
export async function* readWooCommerce(
  rows: WooRow[],
  context: ReadContext,
): AsyncGenerator<FileProduct> {
  const optionFields = rows[0] ? cells.optionFields(rows[0]) : [];
  for (const [row, variations] of await families(rows, context.findings)) {
    await pace();
    if (cells.hasTooManyRows(variations, context.findings)) continue;
    const isSimple = typeOf(row) === 'simple';
    const variants = isSimple
      ? [wooVariant(row, undefined, optionFields, context.currency)]
      : enabled(variations).map((own) => wooVariant(own, row, optionFields, context.currency));
    const forSale = variants.filter((variant) => variant !== undefined);
    if (forSale.length > 0) yield productOf(row, forSale, context);
    else if (!isSimple) row.warn('name', 'has no variation for sale, and is skipped');
  }
}

/** The cell may add flags to the type: `simple, downloadable, virtual`. */
function typeOf(row: WooRow): string {
  const words = cells.listIn(row, 'type', ',').map((word) => word.toLowerCase());
  const type = words.find((word) => word !== 'downloadable' && word !== 'virtual');
  return type ?? (row.code('parent') ? 'variation' : 'simple');
}

/** Each supported product's row, with the rows of its variations. */
async function families(rows: WooRow[], findings: Findings): Promise<Map<WooRow, WooRow[]>> {
  const byType = new Map<string, WooRow[]>();
  const products = new Map<WooRow, WooRow[]>();
  /** Null where two products answer to one reference. */
  const parents = new Map<string, WooRow | null>();
  for (const row of rows) {
    await pace();
    const type = typeOf(row);
    append(byType, type, row);
    if (type === 'variation') continue;
    if (SUPPORTED.includes(type)) products.set(row, []);
    if (type === 'simple') continue;
    for (const key of [`id:${row.keyword('id')}`, row.code('sku')]) {
      if (key) parents.set(key, parents.has(key) ? null : row);
    }
  }
  for (const row of byType.get('variation') ?? []) {
    await pace();
    const parent = parents.get(row.code('parent'));
    if (parent === null) row.error('parent', 'fits more than one product. Name the parent as id:N');
    else if (parent) products.get(parent)?.push(row);
    else if (row.code('parent')) row.error('parent', 'is not a variable product in this file');
    // WooCommerce goes on exporting the variations of a product that was deleted.
    else row.warn('parent', 'is blank, so the variation is skipped');
  }
  for (const [type, skipped] of byType) {
    if (SUPPORTED.includes(type)) continue;
    const count = skipped.length === 1 ? 'this row' : `${skipped.length} rows, from this one on`;
    findings.warn(
      skipped[0]!.line,
      `The product type ${quote(type)} is not supported: skipped ${count}.`,
    );
  }
  return products;
}

/** In the shop's order. A draft's variations are -1; one that is switched off is 0. */
function enabled(variations: WooRow[]): WooRow[] {
  return variations
    .filter((row) => {
      const isOff = ['0', 'false'].includes(row.keyword('published'));
      if (isOff) row.warn('published', 'marks the variation as disabled, so it is skipped');
      return !isOff;
    })
    .map((row) => ({ row, place: row.integer('position', position) ?? 0 }))
    .sort((a, b) => a.place - b.place)
    .map(({ row }) => row);
}

function productOf(row: WooRow, variants: FileVariant[], { paths }: ReadContext): FileProduct {
  const name =
    row.check('name', productFields.name, row.text('name').replaceAll('&amp;', '&')) ?? '';
  return {
    line: row.line,
    slug: '',
    identity: row.keyword('id') || row.code('sku'),
    name,
    description: descriptionOf(row),
    vendor: cells.optional(row, 'vendor', productFields.vendor, valuesIn(row, 'vendor')[0] ?? ''),
    tags: cells.tagsIn(row, valuesIn(row, 'tags')),
    published: row.choice('published', PUBLISHED),
    images: cells.imagesIn(row, 'images', valuesIn(row, 'images')),
    categories: valuesIn(row, 'categories').flatMap((path) => paths.reach(path, row.line) ?? []),
    variants,
  };
}

function descriptionOf(row: WooRow): string | undefined {
  const field =
    row.raw('description') || !row.has('shortDescription') ? 'description' : 'shortDescription';
  // The export writes a line break as \n, and a literal \n as \\n.
  const html = row.raw(field).replace(/\\?\\n/g, (found) => (found === '\\n' ? '\n' : '\\n'));
  return row.has(field) ? row.check(field, productFields.description, html) : undefined;
}
