import { z } from 'zod';
import { productFields } from '../../../../catalog/products/product.schemas.js';
import { YES_OR_NO } from '../../../reading/row.js';
import { quote } from '../../findings.js';
import type { FileProduct, FileVariant } from '../file-product.js';
import * as cells from './cells.js';
import type { WooField } from './layouts.js';
import type { ProductTable } from './product-table.js';
import { attributesOf } from './woocommerce-attributes.js';
import { decoded, idIn, pathsIn, typeOf, valuesIn, type WooRow } from './woocommerce-cells.js';
import { readFamilies } from './woocommerce-families.js';
import { wooVariant, type WooContext } from './woocommerce-variant.js';

/** 0 is private, -1 a draft or scheduled, and 2 pending review. */
const PUBLISHED = { ...YES_OR_NO, '-1': false, 2: false };
const position = z.int();

export async function readWooCommerce(
  table: ProductTable<WooField>,
): Promise<Iterable<FileProduct>> {
  const { rows, products, variations, orphans } = await readFamilies(table);
  // The exporter writes the shop's decimal mark, and never a thousands separator.
  const unrounded = table.roundPrices ? ({ '.': 'decimal', ',': 'decimal' } as const) : undefined;
  const context = {
    numbers: cells.optionNumbers(rows.at(0)),
    format: { currency: table.currency, unrounded },
  };

  function* all(): Generator<FileProduct> {
    for (const number of products) {
      const family = rows.ofProduct(variations.get(number) ?? []);
      if (family) yield productOf(rows.at(number), family, context);
    }
    for (const number of orphans) yield orphanOf(rows.at(number), context);
  }
  return all();
}

function productOf(row: WooRow, variations: WooRow[], context: WooContext): FileProduct {
  const type = typeOf(row);
  const isSimple = type !== 'variable' && variations.length === 0;
  const variants = isSimple
    ? [wooVariant(row, context)]
    : byPosition(variations).map((variation) => wooVariant(variation, context, row));
  const name = row.has('name')
    ? (row.check('name', productFields.name, decoded(row.text('name'))) ?? '')
    : undefined;
  const formerName = row.text('name').replaceAll('&amp;', '&');
  return {
    line: row.line,
    // Without its type, a variation looks like a simple product.
    kind: isSimple && !type ? 'either' : 'product',
    ifUnknown: ifUnknown(row, variants, isSimple),
    externalId: idIn(row),
    distinction: row.keyword('id') || row.code('sku'),
    name,
    formerName: name && formerName !== name ? formerName : undefined,
    ...descriptionOf(row),
    vendor: vendorOf(row),
    tags: cells.tagsIn(row, valuesIn(row, 'tags')),
    published: row.choice('published', PUBLISHED),
    listed: isListed(row),
    images: row.has('images')
      ? valuesIn(row, 'images').flatMap((url) => cells.imageIn(row, 'images', url))
      : undefined,
    categories: row.has('categories')
      ? cells.checkedPaths(row, 'categories', pathsIn(row, 'categories'))
      : undefined,
    // Without the variations, nothing tells options from attributes.
    attributes: variants.length > 0 ? attributesOf(row, variations, context.numbers) : undefined,
    optionColumns: context.numbers.length,
    variants,
  };
}

/** An export of variations alone updates those that the shop has. */
function orphanOf(row: WooRow, context: WooContext): FileProduct {
  const parent = row.has('parent')
    ? `The parent ${quote(row.code('parent'))} is not a variable product in this file`
    : 'The file has no column of parents';
  return {
    line: row.line,
    kind: 'variant',
    ifUnknown: {
      level: row.has('parent') ? 'error' : 'warn',
      message: `${parent}, and the shop does not have this variation, so it cannot be imported.`,
    },
    optionColumns: context.numbers.length,
    variants: [wooVariant(row, context)],
  };
}

function ifUnknown(
  row: WooRow,
  variants: FileVariant[],
  isSimple: boolean,
): FileProduct['ifUnknown'] {
  const subject = quote(row.text('name') || row.code('sku') || row.code('id'));
  if (!row.has('name')) {
    const message = `The shop has no product ${subject}, and a file without names creates none.`;
    return { level: 'warn', message };
  }
  if (!row.has('price')) {
    const message = `The shop has no product ${subject}, and for a new one the column "Regular price" is missing.`;
    return { level: 'error', message };
  }
  if (variants.some(({ notForSale }) => !notForSale)) return undefined;
  const lack = isSimple ? 'regular price' : 'variation for sale';
  return { level: 'warn', message: `${subject} has no ${lack}, and is skipped.` };
}

function byPosition(variations: WooRow[]): WooRow[] {
  return variations
    .map((row) => ({ row, place: row.integer('position', position) ?? 0 }))
    .sort((a, b) => a.place - b.place)
    .map(({ row }) => row);
}

function descriptionOf(row: WooRow): Pick<FileProduct, 'description' | 'shortDescription'> {
  const htmlIn = (field: WooField): string | undefined => {
    // The export writes a line break as \n, and a literal \n as \\n.
    const html = row.raw(field).replace(/\\?\\n/g, (found) => (found === '\\n' ? '\n' : '\\n'));
    return row.has(field) ? row.check(field, productFields.description, html) : undefined;
  };
  if (!row.has('description')) return { shortDescription: htmlIn('shortDescription') };
  return { description: htmlIn('description') || (htmlIn('shortDescription') ?? '') };
}

/** Brands form a tree, as categories do. */
function vendorOf(row: WooRow): string | null | undefined {
  const [first = [], ...others] = pathsIn(row, 'vendor');
  if (others.length > 0) row.warn('vendor', 'lists several, and the first is the vendor');
  return cells.optional(row, 'vendor', productFields.vendor, first.at(-1) ?? '');
}

function isListed(row: WooRow): boolean | undefined {
  const visibility = row.keyword('visibility');
  if (!visibility) return undefined;
  if (visibility === 'visible' || visibility === 'hidden') return visibility === 'visible';
  if (visibility !== 'catalog' && visibility !== 'search') {
    return row.warn('visibility', 'is not one of visible, catalog, search, hidden, and is ignored');
  }
  row.warn('visibility', 'is not kept: the product is both in lists and in search results');
  return true;
}
