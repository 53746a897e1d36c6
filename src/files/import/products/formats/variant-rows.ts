import { z } from 'zod';
import { MAX_LIST_LENGTH, productFields } from '../../../../catalog/products/product.schemas.js';
import { NO_VARIANT } from '../../../own-columns.js';
import { YES_OR_NO } from '../../../reading/row.js';
import { append } from '../../append.js';
import { quote } from '../../findings.js';
import type { FileProduct } from '../file-product.js';
import * as cells from './cells.js';
import type { VariantRowField as Field } from './layouts.js';
import { priceListRow } from './price-list.js';
import { priceFormat } from './prices.js';
import { categoriesOf, imagesOf, visibilityOf } from './product-cells.js';
import { PackedRows, type ProductTable } from './product-table.js';
import { variantOf, type VariantRow } from './row-variant.js';

/** The key of a spreadsheet's last row, which has a name and a price as a product does. */
const TOTALS = /^\/(grand |sub)?totals?:?$/i;
/** A row with none of these only adds an image. */
const VARIANT_CELLS: Field[] = [
  'sku',
  'price',
  'compareAtPrice',
  'quantity',
  'barcode',
  'optionValue1',
];
/** Version 0.1.0 ignored these, and so took files that have another value on each row. */
const MAY_DIFFER: Field[] = [
  'externalId',
  'status',
  'listed',
  'attributes',
  'metadata',
  'categoryIds',
];
const exactTags = z.array(z.string()).max(MAX_LIST_LENGTH);

/** Our own columns and Shopify's: the rows with one slug, wherever they are, make one product. */
export async function readVariantRows(table: ProductTable<Field>): Promise<Iterable<FileProduct>> {
  const groups = new Map<string, number[]>();
  const nameless: number[] = [];
  let tracked: VariantRow | undefined;
  const rows = await PackedRows.read(table, (row, number) => {
    if (!tracked && row.raw('tracker')) tracked = row;
    const key = row.code('slug') || `/${row.text('name')}`;
    if (key === '/' && row.raw('sku')) {
      nameless.push(number);
    } else if (key === '/') {
      row.error(row.has('slug') ? 'slug' : 'name', 'is blank, so the row belongs to no product');
    } else if (TOTALS.test(key)) {
      row.error('name', 'looks like a row of totals. Delete it, or give it a slug');
    } else {
      append(groups, key, number);
    }
  });
  // Shopify leaves the quantities out for a shop with several locations.
  if (tracked && !tracked.has('quantity')) {
    tracked.warn('tracker', 'comes with no column of quantities, so new SKUs start at 0');
  }
  const optionNumbers = cells.optionNumbers(rows.at(0));

  function* products(): Generator<FileProduct> {
    for (const [key, numbers] of groups) {
      groups.delete(key);
      const group = rows.ofProduct(numbers);
      if (group) yield productOf(group, optionNumbers, table);
    }
    for (const number of nameless) {
      const row = rows.at(number);
      const message = `This row has no slug or name, and no variant has its SKU ${quote(row.code('sku'))}.`;
      yield priceListRow(row, optionNumbers, table, { level: 'error', message });
    }
  }
  return products();
}

function productOf(
  rows: VariantRow[],
  optionNumbers: number[],
  table: ProductTable<Field>,
): FileProduct {
  const main = rowGiving(rows, 'name')!;
  const name = cells.optional(main, 'name', productFields.name);
  // The product's own cells were on a row that was deleted, so here a blank one clears nothing.
  const lacksFirstRow = name === null;
  /** Reads a product's own cell from the row that gives it. */
  const read = <T>(field: Field, reader: (row: VariantRow, field: Field) => T): T | undefined => {
    const row = rowGiving(rows, field);
    if (!row?.has(field) || (lacksFirstRow && cells.isBlank(row, field))) return undefined;
    return reader(row, field);
  };
  const slug = cells.optional(main, 'slug', productFields.slug, main.code('slug'));
  if (slug === null) main.warn('slug', 'is blank, so one is made from the name');
  const currency =
    read('currency', (row, field) => cells.optional(row, field, productFields.currency)) ??
    undefined;
  const externalId = read('externalId', cells.externalIdIn);

  const updatesOnly = !main.has('name');
  const options = optionNumbers.map((n) => ({
    n,
    name: rows.find((row) => row.raw(`optionName${n}`))?.text(`optionName${n}`) ?? '',
  }));
  const context = { options, format: priceFormat(table, currency), updatesOnly };
  const variants = variantRowsOf(rows, main).map((row) => variantOf(row, context));
  const typed = rowGiving(rows, 'type')!;
  return {
    line: main.line,
    kind: !slug && !externalId && variants.length === 1 ? 'either' : 'product',
    ifUnknown: ifUnknown(main, lacksFirstRow),
    slug: slug ?? undefined,
    name: updatesOnly || lacksFirstRow ? undefined : (name ?? ''),
    description: read('description', (row, field) =>
      row.check(field, productFields.description, row.raw(field)),
    ),
    vendor: read('vendor', (row, field) => cells.optional(row, field, productFields.vendor)),
    tags: read('tags', (row, field) =>
      cells.tagsIn(row, row.exact(field, exactTags) ?? cells.listIn(row, field, ',')),
    ),
    ...visibilityOf(
      read('published', (row, field) => row.choice(field, YES_OR_NO)),
      rowGiving(rows, 'status'),
      rowGiving(rows, 'listed'),
    ),
    currency,
    images: imagesIn(rows, lacksFirstRow),
    hasAltTexts: main.has('imageAlt'),
    categories: read(main.has('categories') ? 'categories' : 'type', (row) =>
      categoriesOf(row, typed),
    ),
    categoryIds: read('categoryIds', (row, field) => row.code(field).match(/\d+/g)?.map(Number)),
    externalId,
    attributes: read('attributes', (row, field) =>
      cells.objectIn(row, field, productFields.attributes),
    ),
    metadata: read('metadata', (row, field) => cells.objectIn(row, field, productFields.metadata)),
    optionColumns: optionNumbers.length,
    variants,
  };
}

/** A product's own cells may be on any of its rows, or on all, but they must agree. */
function rowGiving(rows: VariantRow[], field: Field): VariantRow | undefined {
  if (rows.length === 1 || !rows[0]!.has(field)) return rows[0];
  let giver: VariantRow | undefined;
  for (const row of rows) {
    if (cells.isBlank(row, field)) continue;
    giver ??= row;
    if (row === giver || row.text(field).toLowerCase() === giver.text(field).toLowerCase())
      continue;
    const fault = `differs from line ${giver.line}, which is of the same product`;
    if (MAY_DIFFER.includes(field)) return row.warn(field, `${fault}, so both are ignored`);
    row.error(field, fault);
  }
  return giver ?? rows[0];
}

/** Shopify's later rows only add to the first one's images, so alone they must not replace them. */
function imagesIn(rows: VariantRow[], lacksFirstRow: boolean): FileProduct['images'] {
  if (!lacksFirstRow) return rows[0]!.has('images') ? imagesOf(rows) : undefined;
  const row = rows.find((each) => each.raw('images'));
  return row?.warn('images', "is ignored without the row that has the product's name");
}

function variantRowsOf(rows: VariantRow[], main: VariantRow): VariantRow[] {
  if (rows.length === 1 && main.code('price') === NO_VARIANT && !main.raw('sku')) return [];
  const filled = rows.filter((row) => VARIANT_CELLS.some((field) => row.raw(field)));
  return filled.length === 0 && main.has('price') ? [main] : filled;
}

function ifUnknown(row: VariantRow, lacksFirstRow: boolean): FileProduct['ifUnknown'] {
  if (row.has('name') && row.has('price') && !lacksFirstRow) return undefined;
  const subject = `The shop has no product ${quote(row.code('slug') || row.text('name'))}`;
  if (lacksFirstRow) {
    return { level: 'error', message: `${subject}, and its name is blank on every row.` };
  }
  return row.has('name')
    ? { level: 'error', message: `${subject}, and for a new one the column "price" is missing.` }
    : { level: 'warn', message: `${subject}, and a file without names creates none.` };
}
