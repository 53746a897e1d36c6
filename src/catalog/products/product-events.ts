import type { EntityManager } from 'typeorm';
import { chunksOf, placeholders } from '../../platform/database/bulk-sql.js';
import { Problem } from '../../platform/problem.js';
import type { CatalogEvent } from '../catalog-editor.js';
import { changedFields } from './product-data.js';
import type { ProductWrite } from './product-store.js';
import type { ProductData } from './product.schemas.js';
import { slugOf } from './slug.js';

/** How an event names a product. */
export interface ProductIdentity {
  id: number;
  slug: string;
  skus: string[];
}

export function identityOf(id: number, { slug, variants }: ProductData): ProductIdentity {
  return { id, slug, skus: variants.map(({ sku }) => sku) };
}

/** For writes that were saved under these ids. One that changed nothing has no event. */
export function savedEvents(writes: ProductWrite[], ids: number[]): CatalogEvent[] {
  return writes.flatMap(({ data, current }, at): CatalogEvent[] => {
    const identity = identityOf(ids[at]!, data);
    if (!current) return [{ type: 'product.created', data: identity }];
    const changed = changedFields(current, data);
    return changed.length > 0 ? [{ type: 'product.updated', data: { ...identity, changed } }] : [];
  });
}

interface VariantRow {
  id: number;
  slug: string | null;
  sku: string | null;
  position: number;
}

/** Of those that exist. Undefined if they have more than `maxSkus` variants, before those fill the memory. */
export async function readIdentities(
  db: EntityManager,
  ids: number[],
  maxSkus: number,
): Promise<Map<number, ProductIdentity> | undefined> {
  const products = new Map<number, ProductIdentity>();
  let room = maxSkus;
  for await (const chunk of chunksOf(ids)) {
    const rows = await db.query<VariantRow[]>(
      `SELECT id, slug, sku, position FROM product LEFT JOIN product_variant ON product_id = id
       WHERE id IN (${placeholders(chunk.length)}) LIMIT ${room + 1}`,
      chunk,
    );
    room -= rows.length;
    if (room < 0) return undefined;
    for (const { id, slug, sku } of rows.sort((a, b) => a.position - b.position)) {
      if (!products.has(id)) products.set(id, { id, slug: slugOf(id, slug), skus: [] });
      if (sku !== null) products.get(id)!.skus.push(sku);
    }
  }
  return products;
}

/** For products that had one field changed without being read. It refuses more than `maxSkus` variants. */
export async function updatedEvents(
  db: EntityManager,
  ids: number[],
  field: keyof ProductData,
  maxSkus = 1e15,
): Promise<CatalogEvent[]> {
  const products = await readIdentities(db, ids, maxSkus);
  if (!products) {
    const detail = `The products that would change have over ${maxSkus} variants together. Send fewer lines at a time.`;
    throw new Problem(422, 'too_many_variants', detail);
  }
  return Array.from(products.values(), (identity) => ({
    type: 'product.updated',
    data: { ...identity, changed: [field] },
  }));
}
