import { placeholders, type SqlValue } from '../../../platform/database/bulk-sql.js';
import { fold } from '../fold.js';

/** A piece of a WHERE clause. */
export interface Condition {
  sql: string;
  values?: SqlValue[];
}

export function allOf(conditions: Condition[]): Condition {
  return {
    sql: conditions.map(({ sql }) => sql).join(' AND ') || '1 = 1',
    values: conditions.flatMap(({ values = [] }) => values),
  };
}

/** A name that SQL has changed is searched as it is now, with what folding the database has. */
const FOLDED_NAME = 'CASE WHEN name = keyed_name THEN name_key ELSE LOWER(name) END';

/** The longest first: it is likely the rarest, and spares most rows the other tests. */
export function searchWords(q: string): string[] {
  return [...new Set(fold(q).match(/\S+/g))].sort((a, b) => b.length - a.length);
}

/** Conditions on `product`. A word matches anywhere, since Chinese has no spaces to begin one. */
export function filtersOf(query: {
  q?: string;
  sku?: string[];
  slug?: string;
  externalId?: string;
}): Condition[] {
  const filters: Condition[] = searchWords(query.q ?? '').map((word) => {
    // Not the backslash, which MySQL and SQLite read differently in a literal.
    const pattern = `%${word.replace(/[%_!]/g, '!$&')}%`;
    const sql = `(${FOLDED_NAME} LIKE ? ESCAPE '!' OR keywords LIKE ? ESCAPE '!')`;
    return { sql, values: [pattern, pattern] };
  });
  if (query.slug !== undefined) filters.push({ sql: 'slug = ?', values: [query.slug] });
  if (query.externalId !== undefined) {
    const owner = 'SELECT product_id FROM product_extra WHERE external_id = ?';
    filters.push({ sql: `id IN (${owner})`, values: [query.externalId] });
  }
  if (query.sku) {
    const owners = `SELECT product_id FROM product_variant WHERE sku IN (${placeholders(query.sku.length)})`;
    filters.push({ sql: `id IN (${owners})`, values: query.sku });
  }
  return filters;
}
