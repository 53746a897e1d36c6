import { z } from 'zod';
import { MAX_LIST_LENGTH, productFields } from '../../../catalog/products/product.schemas.js';
import { append } from '../append.js';
import type { Entry } from '../categories/entries.js';
import { YES_OR_NO } from '../../reading/row.js';
import { quote } from '../findings.js';
import { pace } from '../pace.js';
import * as cells from './cells.js';
import type { FileProduct, ReadContext } from './file-product.js';
import type { VariantRowField as Field } from './layouts.js';
import { variantOf, type VariantRow } from './row-variant.js';

const ON_SALE = { active: true, unlisted: true, draft: false, archived: false };
/** The key of a spreadsheet's last row, which has a name and a price as a product does. */
const TOTALS = /^\/(grand |sub)?totals?:?$/i;
const TAXONOMY_ID = /^(gid:\/\/\S+|[a-z]{2}(-\d+)+|\d+)$/;
const VARIANT_CELLS: Field[] = [
  'sku',
  'price',
  'compareAtPrice',
  'quantity',
  'barcode',
  'optionValue1',
];
/** A URL may hold a comma or a space, so those separate only where another URL begins. */
const BETWEEN_URLS = /\||[,; ] ?(?=https?:\/\/)/i;
const position = z.int();

/** Our own columns and Shopify's: the rows with one slug, wherever they are, make one product. */
export async function* readVariantRows(
  rows: VariantRow[],
  context: ReadContext,
): AsyncGenerator<FileProduct> {
  const optionFields = rows[0] ? cells.optionFields(rows[0]) : [];
  const tracked = rows.find((row) => row.raw('tracker'));
  // Shopify leaves the quantities out for a shop with several locations.
  if (tracked && !tracked.has('quantity')) {
    tracked.warn('tracker', 'comes with no column of quantities, so new SKUs start at 0');
  }
  const groups = new Map<string, VariantRow[]>();
  for (const row of rows) {
    const key = row.code('slug') || `/${row.text('name')}`;
    const keyField = row.has('slug') ? 'slug' : 'name';
    if (key === '/') row.error(keyField, 'is blank, so the row belongs to no product');
    else if (TOTALS.test(key))
      row.error('name', 'looks like a row of totals. Delete it, or give it a slug');
    else append(groups, key, row);
    await pace();
  }
  for (const group of groups.values()) {
    if (cells.hasTooManyRows(group, context.findings)) continue;
    yield productOf(group, optionFields, context);
  }
}

function productOf(
  rows: VariantRow[],
  optionFields: [Field, Field][],
  context: ReadContext,
): FileProduct {
  const from = (field: Field): VariantRow => rowGiving(rows, field);
  const main = from('name');
  const name = cells.optional(main, 'name', productFields.name);
  if (name === null) main.error('name', `is blank on every row of ${quote(main.code('slug'))}`);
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
    identity: slug ? undefined : '',
    name: name ?? '',
    description: main.has('description')
      ? described.check('description', productFields.description, described.raw('description'))
      : undefined,
    vendor: cells.optional(from('vendor'), 'vendor', productFields.vendor),
    tags: cells.tagsIn(tagged, cells.listIn(tagged, 'tags', ',')),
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

function imagesOf(rows: VariantRow[]): FileProduct['images'] {
  const ordered = rows
    .filter((row) => row.raw('images'))
    .map((row) => ({ row, place: row.integer('imagePosition', position) ?? Number.MAX_VALUE }))
    .sort((a, b) => a.place - b.place);
  const seen = new Set<string>();
  return ordered.flatMap(({ row }) => {
    // Already too many, which is reported with the product's other limits.
    if (seen.size > MAX_LIST_LENGTH) return [];
    const urls = cells.listIn(row, 'images', BETWEEN_URLS).filter((url) => !seen.has(url));
    for (const url of urls) seen.add(url);
    return cells.imagesIn(row, 'images', urls, row.text('imageAlt'));
  });
}

function categoriesOf(row: VariantRow, typed: VariantRow, { paths }: ReadContext): Entry[] {
  const cell = row.text('categories');
  const isId = TAXONOMY_ID.test(cell) && row.has('type');
  if (isId) row.warn('categories', 'is a taxonomy id and not a path, so the type is used');
  const useType = isId || !cell || (cell === 'Uncategorized' && row.has('type'));
  const given = useType
    ? [typed.text('type')].filter(Boolean)
    : cells.listIn(row, 'categories', '|');
  return given.flatMap((path) => paths.reach(path, (useType ? typed : row).line) ?? []);
}
