import { z } from 'zod';
import { Problem } from './problem.js';
import { digits } from './schemas.js';

export interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

export const pageQuery = z.object({
  limit: digits(z.int().min(1).max(200)).default(50),
  cursor: z.string().max(4096).optional().describe('The `nextCursor` of the page before'),
});
export type PageQuery = z.output<typeof pageQuery>;

export function pageOf<T>(item: z.ZodType<T>): z.ZodType<Page<T>> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

/**
 * Makes a page of up to `limit + 1` rows: the extra one only shows that there are more.
 * The cursor holds the last row's place in the order, so a deep page costs what the first does.
 */
export function toPage<T>(rows: T[], limit: number, placeOf: (row: T) => unknown): Page<T> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit),
    nextCursor: last ? Buffer.from(JSON.stringify(placeOf(last))).toString('base64url') : null,
  };
}

/** The place that {@link toPage} put in a cursor, or undefined on the first page. */
export function readCursor<T>(cursor: string | undefined, place: z.ZodType<T>): T | undefined {
  if (!cursor) return undefined;
  try {
    return place.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw Problem.invalid('cursor', 'must be a nextCursor that this list returned');
  }
}
