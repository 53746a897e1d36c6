import type { RowChange } from '../../cache/index.js';
import { PARTS, type Part } from '../products/product-rows.js';
import type { ProductData } from '../products/product.schemas.js';
import { slugOf } from '../products/slug.js';

type Field = keyof ProductData;

/** What the binary log shows of one product or category. */
export interface Summary {
  id: number;
  /** Of its own row: whether the first change inserted it, and whether any deleted it. */
  wasInserted: boolean;
  wasDeleted: boolean;
}

export interface ProductSummary extends Summary {
  changed: Field[];
  /** For a product that is gone. Variants that its deletion took with it are not in the log. */
  slug: string;
  skus: string[];
}

const all = (field: Field, columns: string): Record<string, Field> =>
  Object.fromEntries(columns.split(' ').map((column) => [column, field]));

/** For each of a product's tables, the field that each column belongs to. */
const FIELDS: Record<'product' | Part, Record<string, Field>> = {
  product: {
    name: 'name',
    slug: 'slug',
    vendor: 'vendor',
    currency: 'currency',
    published: 'published',
    listed: 'listed',
  },
  product_content: { description: 'description', tags: 'tags', images: 'images' },
  product_extra: { external_id: 'externalId', metadata: 'metadata', attributes: 'attributes' },
  product_variant: all(
    'variants',
    'position sku price_e4 compare_at_price_e4 barcode image options inventory_policy',
  ),
  product_variant_extra: all('variants', 'sku external_id weight_grams metadata'),
  product_category: all('categoryIds', 'category_id position'),
};
/** No table's primary key has more. */
const MAX_KEY_COLUMNS = 2;

export const isOfProduct = (table: string): boolean => table === 'product' || table in PARTS;

export function summarizeCategories(rows: RowChange[]): Summary[] {
  const own = rows.filter(({ table }) => table === 'category');
  return Array.from(byId(own), ([id, changes]) => summaryOf(id, changes));
}

export function summarizeProducts(rows: RowChange[]): ProductSummary[] {
  return Array.from(byId(rows.filter(({ table }) => isOfProduct(table))), ([id, changes]) => {
    const of = (table: string): RowChange[] => changes.filter((row) => row.table === table);
    const summary = summaryOf(id, of('product'));
    return {
      ...summary,
      changed: [...new Set(changes.flatMap(fieldsOf))],
      slug: slugOf(id, textsOf(of('product'), 'slug').at(-1) ?? null),
      skus: summary.wasDeleted ? [...new Set(textsOf(of('product_variant'), 'sku'))] : [],
    };
  });
}

/** An update that moves a row to another id is a delete for the one, and an insert for the other. */
function byId(rows: RowChange[]): Map<number, RowChange[]> {
  const groups = new Map<number, RowChange[]>();
  const add = (id: number, row: RowChange): void => {
    if (groups.has(id)) groups.get(id)!.push(row);
    else groups.set(id, [row]);
  };
  for (const row of rows) {
    const idColumn = row.table in PARTS ? 'product_id' : 'id';
    const [from, to = from] = row.versions.map((version) => Number(version[idColumn]));
    if (from === to) {
      add(from!, row);
    } else {
      add(from!, { ...row, kind: 'delete' });
      add(to!, { ...row, kind: 'insert' });
    }
  }
  return groups;
}

function summaryOf(id: number, ownRows: RowChange[]): Summary {
  const wasDeleted = ownRows.some(({ kind }) => kind === 'delete');
  return { id, wasInserted: ownRows[0]?.kind === 'insert', wasDeleted };
}

function textsOf(rows: RowChange[], column: string): string[] {
  const values = rows.flatMap(({ versions }) => versions.map((version) => version[column]));
  return values.filter((value) => typeof value === 'string');
}

function fieldsOf({ table, kind, columns, versions }: RowChange): Field[] {
  const fields = FIELDS[table as keyof typeof FIELDS];
  if (kind !== 'update') return Object.values(fields);
  const named = columns.flatMap((column) => fields[column] ?? []);
  // A minimal row image has only the key before an update, and hides a column that was set to null.
  const shown = Object.values(versions[0]!).filter((value) => value !== null);
  return named.length === 0 && shown.length <= MAX_KEY_COLUMNS ? Object.values(fields) : named;
}
