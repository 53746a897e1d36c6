import type { EntityManager } from 'typeorm';
import type { NewEvent } from '../../events/index.js';
import { existingCategories } from '../categories/category-store.js';
import { readIdentities } from '../products/product-events.js';
import type { ProductSummary, Summary } from './summaries.js';

/** Bounds the memory that events take. Past it, one `catalog.reset` stands for them. */
const MAX_SKUS = 200_000;
const RESET: NewEvent = { type: 'catalog.reset', data: {} };

/** `unknown` is for changes that the log could not name. */
export type Changes = { categories: Summary[] } | { products: ProductSummary[] } | 'unknown';

/** They describe each product and category as it is now, so call it under the catalog's guard. */
export function eventsOf(tx: EntityManager, changes: Changes): Promise<NewEvent[]> {
  if (changes === 'unknown') return Promise.resolve([RESET]);
  if ('products' in changes) return productEvents(tx, changes.products);
  return categoryEvents(tx, changes.categories);
}

const idsOf = (summaries: Summary[]): number[] => summaries.map(({ id }) => id);

/** Undefined if a later write deleted it, since that write has an event of its own. */
function outcomeOf(
  { wasInserted, wasDeleted }: Summary,
  exists: boolean,
): 'created' | 'updated' | 'deleted' | undefined {
  if (exists) return wasInserted ? 'created' : 'updated';
  return wasDeleted ? 'deleted' : undefined;
}

async function categoryEvents(tx: EntityManager, summaries: Summary[]): Promise<NewEvent[]> {
  const existing = new Set(await existingCategories(tx, idsOf(summaries)));
  return summaries.flatMap((summary): NewEvent[] => {
    const outcome = outcomeOf(summary, existing.has(summary.id));
    return outcome ? [{ type: `category.${outcome}`, data: { id: summary.id } }] : [];
  });
}

async function productEvents(tx: EntityManager, summaries: ProductSummary[]): Promise<NewEvent[]> {
  const existing = await readIdentities(tx, idsOf(summaries), MAX_SKUS);
  if (!existing) return [RESET];
  return summaries.flatMap((summary): NewEvent[] => {
    const { id, slug, skus, changed } = summary;
    const outcome = outcomeOf(summary, existing.has(id));
    const data = existing.get(id) ?? { id, slug, skus };
    if (outcome !== 'updated') return outcome ? [{ type: `product.${outcome}`, data }] : [];
    // SQL on a column that no field comes from changes nothing that a reader can see.
    return changed.length > 0 ? [{ type: 'product.updated', data: { ...data, changed } }] : [];
  });
}
