import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { BinlogFollower, type OutsideChanges, type RowChange } from '../cache/index.js';
import { EventLog, type NewEvent } from '../events/index.js';
import { selectIn } from '../platform/database/bulk-sql.js';
import { readIdentities } from './products/product-events.js';
import { PARTS, type Part } from './products/product-rows.js';
import type { ProductData } from './products/product.schemas.js';
import { slugOf } from './products/slug.js';

type Field = keyof ProductData;

/** Bounds the memory that events take. Past it, one `catalog.reset` stands for them. */
const MAX_SKUS = 200_000;

/** For each of a product's tables: the field that all of it holds, or each column's field. */
const FIELDS: Record<'product' | Part, Field | Record<string, Field>> = {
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
  product_variant: 'variants',
  product_variant_extra: 'variants',
  product_category: 'categoryIds',
};

const isOfProduct = (table: string): boolean => table === 'product' || table in PARTS;

/**
 * Turns what the binary log shows of direct SQL into events. The log is read a moment after the
 * commit, so they describe each product and category as it is by then.
 */
@Injectable()
export class DirectSqlEvents {
  constructor(binlog: BinlogFollower, events: EventLog) {
    binlog.onOutsideChanges(async (tx, changes) => {
      const named = await nameChanges(tx, changes);
      await events.append(tx, named ?? [{ type: 'catalog.reset', data: {} }], null);
    });
  }
}

/** Undefined if the changes are unknown, or too many. */
async function nameChanges(
  db: EntityManager,
  { rows, unknownIn }: OutsideChanges,
): Promise<NewEvent[] | undefined> {
  if ([...unknownIn].some((table) => table === 'category' || isOfProduct(table))) return undefined;
  const products = await productEvents(db, byId(rows, isOfProduct));
  const categories = byId(rows, (table) => table === 'category');
  return products && [...(await categoryEvents(db, categories)), ...products];
}

/** An update that moves a row to another id is a delete for the one, and an insert for the other. */
function byId(rows: RowChange[], includes: (table: string) => boolean): Map<number, RowChange[]> {
  const groups = new Map<number, RowChange[]>();
  const add = (id: number, row: RowChange): void => {
    if (groups.has(id)) groups.get(id)!.push(row);
    else groups.set(id, [row]);
  };
  for (const row of rows.filter(({ table }) => includes(table))) {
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

/** Undefined if a later write deleted it, since that write has an event of its own. */
function outcomeOf(
  ownRows: RowChange[],
  exists: boolean,
): 'created' | 'updated' | 'deleted' | undefined {
  if (exists) return ownRows[0]?.kind === 'insert' ? 'created' : 'updated';
  return ownRows.some(({ kind }) => kind === 'delete') ? 'deleted' : undefined;
}

async function categoryEvents(
  db: EntityManager,
  changes: Map<number, RowChange[]>,
): Promise<NewEvent[]> {
  const select = 'SELECT id FROM category WHERE id';
  const found = await selectIn<{ id: number }>(db, select, changes.keys());
  const existing = new Set(found.map(({ id }) => id));
  return [...changes].flatMap(([id, rows]): NewEvent[] => {
    const outcome = outcomeOf(rows, existing.has(id));
    return outcome ? [{ type: `category.${outcome}`, data: { id } }] : [];
  });
}

async function productEvents(
  db: EntityManager,
  changes: Map<number, RowChange[]>,
): Promise<NewEvent[] | undefined> {
  const existing = await readIdentities(db, [...changes.keys()], MAX_SKUS);
  if (!existing) return undefined;
  return [...changes].flatMap(([id, rows]): NewEvent[] => {
    const ownRows = rows.filter(({ table }) => table === 'product');
    const outcome = outcomeOf(ownRows, existing.has(id));
    const data = existing.get(id) ?? identityInLog(id, rows);
    if (outcome !== 'updated') return outcome ? [{ type: `product.${outcome}`, data }] : [];
    const changed = [...new Set(rows.flatMap(fieldsOf))];
    return [{ type: 'product.updated', data: { ...data, changed } }];
  });
}

/** For a product that is gone. Variants that its deletion took with it are not in the log. */
function identityInLog(
  id: number,
  rows: RowChange[],
): { id: number; slug: string; skus: string[] } {
  const valuesOf = (table: string, column: string): string[] =>
    rows
      .flatMap((row) => (row.table === table ? row.versions : []))
      .map((version) => version[column])
      .filter((value) => typeof value === 'string');
  const slug = slugOf(id, valuesOf('product', 'slug').at(-1) ?? null);
  return { id, slug, skus: [...new Set(valuesOf('product_variant', 'sku'))] };
}

function fieldsOf({ table, kind, columns }: RowChange): Field[] {
  const fields = FIELDS[table as keyof typeof FIELDS];
  if (typeof fields === 'string') return [fields];
  if (kind !== 'update') return Object.values(fields);
  return columns.flatMap((column) => fields[column] ?? []);
}
