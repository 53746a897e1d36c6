import { z } from 'zod';
import type { InventoryPolicy } from '../../../stock/index.js';
import { productFields, variantFields } from '../../products/product.schemas.js';
import type { Entry } from '../categories/entries.js';
import { YES_OR_NO, type Row } from '../files/row.js';
import * as cells from './cells.js';
import type { FileProduct, FileVariant, ReadContext } from './file-product.js';
import type { VariantRowField as Field } from './layouts.js';
import { priceIn } from './prices.js';

type VariantRow = Row<Field>;

const POLICIES: Record<string, InventoryPolicy> = {
  deny: 'deny',
  continue: 'continue',
  untracked: 'untracked',
  true: 'continue',
  false: 'deny',
};
const ON_SALE = { active: true, unlisted: true, draft: false, archived: false };
const TAXONOMY_ID = /^(gid:\/\/\S+|[a-z]{2}(-\d+)+|\d+)$/;
const VARIANT_CELLS: Field[] = [
  'sku',
  'price',
  'compareAtPrice',
  'quantity',
  'barcode',
  'optionValue1',
];
const position = z.int();

/** Our own columns and Shopify's: the rows with one slug, wherever they are, make one product. */
export function* readVariantRows(rows: VariantRow[], context: ReadContext): Generator<FileProduct> {
  const optionFields = rows[0] ? cells.optionFields(rows[0]) : [];
  const groups = new Map<string, VariantRow[]>();
  for (const row of rows) {
    const key = row.code('slug') || `/${row.text('name')}`;
    if (key === '/')
      row.error(row.has('slug') ? 'slug' : 'name', 'is blank, so the row belongs to no product');
    else if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  for (const group of groups.values()) yield productOf(group, optionFields, context);
}

function productOf(
  rows: VariantRow[],
  optionFields: [Field, Field][],
  context: ReadContext,
): FileProduct {
  const from = (field: Field): VariantRow => rowGiving(rows, field);
  const main = from('name');
  const name = main.check('name', productFields.name, main.text('name')) ?? '';
  const slug = cells.optional(main, 'slug', productFields.slug, main.code('slug'));
  if (slug === null) main.warn('slug', 'is blank, so one is made from the name');
  const currency =
    cells.optional(from('currency'), 'currency', productFields.currency) ?? undefined;
  const [described, tagged] = [from('description'), from('tags')];
  const published = from('published').choice('published', YES_OR_NO);
  const onSale = from('status').choice('status', ON_SALE);
  const options = optionFields.map(([name, value]): [string, Field] => [
    from(name).text(name),
    value,
  ]);

  // Any other row only adds an image.
  const variantRows = rows.filter((row) => VARIANT_CELLS.some((field) => row.raw(field)));
  return {
    line: main.line,
    slug: slug ?? '',
    identity: slug ? undefined : name,
    name,
    description: main.has('description')
      ? described.check('description', productFields.description, described.raw('description'))
      : undefined,
    vendor: cells.optional(from('vendor'), 'vendor', productFields.vendor),
    tags: cells.tagsIn(tagged, cells.listIn(tagged.text('tags'), ',')),
    published: onSale === false ? false : (published ?? onSale),
    currency,
    images: imagesOf(rows),
    categories: categoriesOf(from('categories'), from('type'), context),
    variants: (variantRows.length > 0 ? variantRows : [main]).map((row) =>
      variantOf(row, options, currency ?? context.currency),
    ),
  };
}

/** A product's own cells may be on any of its rows, or on all, but they must agree. */
function rowGiving(rows: VariantRow[], field: Field): VariantRow {
  let giver: VariantRow | undefined;
  for (const row of rows) {
    if (!row.raw(field)) continue;
    giver ??= row;
    if (row !== giver && row.text(field).toLowerCase() !== giver.text(field).toLowerCase()) {
      row.error(field, `differs from line ${giver.line}, which is of the same product`);
    }
  }
  return giver ?? rows[0]!;
}

function variantOf(row: VariantRow, options: [string, Field][], currency: string): FileVariant {
  if (!row.code('price')) row.error('price', 'is blank');
  const pairs = options
    .map(([name, field]): [string, string] => [name, row.code(field)])
    // Shopify's stand-in for no options.
    .filter(([, value]) => value !== 'Default Title');
  const untracked = row.has('tracker') && !row.raw('tracker');
  const policy = row.choice('policy', POLICIES) ?? (row.has('tracker') ? 'deny' : undefined);
  return {
    line: row.line,
    sku: cells.skuIn(row),
    price: priceIn(row, 'price', currency) ?? '0',
    compareAtPrice: row.has('compareAtPrice')
      ? (priceIn(row, 'compareAtPrice', currency) ?? null)
      : undefined,
    barcode: cells.barcodeIn(row),
    image: cells.optional(row, 'image', variantFields.image),
    options: options.length > 0 ? cells.optionsIn(row, 'optionValue1', pairs) : undefined,
    inventoryPolicy: untracked ? 'untracked' : policy,
    quantity: cells.quantityIn(row),
  };
}

function imagesOf(rows: VariantRow[]): FileProduct['images'] {
  return rows
    .filter((row) => row.raw('images'))
    .map((row) => ({ row, place: row.integer('imagePosition', position) ?? Number.MAX_VALUE }))
    .sort((a, b) => a.place - b.place)
    .flatMap(({ row }) =>
      cells.imagesIn(row, 'images', cells.listIn(row.text('images'), '|'), row.text('imageAlt')),
    );
}

function categoriesOf(row: VariantRow, typed: VariantRow, { paths }: ReadContext): Entry[] {
  const cell = row.text('categories');
  const isId = TAXONOMY_ID.test(cell) && row.has('type');
  if (isId) row.warn('categories', 'is a taxonomy id and not a path, so the type is used');
  const useType = isId || !cell || (cell === 'Uncategorized' && row.has('type'));
  const given = useType ? [typed.text('type')].filter(Boolean) : cells.listIn(cell, '|');
  return given.flatMap((path) => paths.reach(path, (useType ? typed : row).line) ?? []);
}
