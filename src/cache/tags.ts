import { crc32 } from 'node:zlib';

/**
 * Names data: `product` is the whole table, `product:7` one row, `all` everything. A write voids
 * the entries whose tags overlap its own, so `product:7` voids that product and every list tagged
 * `product`, and leaves `product:8` alone.
 */
export type Tag = string;

export const ALL: Tag = 'all';

export function tagOf(table: string, id?: number | string): Tag {
  return id === undefined ? table : `${table}:${id}`;
}

/** Tags hash into buckets, so nothing needs pruning. A collision only costs a reload. */
export const BUCKET_COUNT = 65_536;
const ALL_BUCKET = 0;

/**
 * Past this many rows, naming their table keeps the write and every replica's next poll small.
 * This many already fill 7% of the buckets, and so void that share of all other entries.
 */
const MAX_ROWS_PER_TABLE = 5000;

export const bucketOf = (text: string): number => 1 + (crc32(text) % (BUCKET_COUNT - 1));
const anyRowOf = (table: string): number => bucketOf(`${table}:any`);
const everyRowOf = (table: string): number => bucketOf(`${table}:every`);
const tableOf = (tag: Tag): string => tag.replace(/:.*/, '');

/** The buckets that an entry with these tags must watch. */
export function bucketsRead(tags: readonly Tag[]): number[] {
  const buckets = tags.flatMap((tag) =>
    tag.includes(':') ? [bucketOf(tag), everyRowOf(tableOf(tag))] : [anyRowOf(tag)],
  );
  return [ALL_BUCKET, ...buckets];
}

/** The buckets that move only when a table changes as a whole. */
export function bucketsOfWholeTable(table: string): number[] {
  return [ALL_BUCKET, everyRowOf(table)];
}

/** The buckets that a write to these tags must advance. */
export function bucketsWritten(tags: Iterable<Tag>): number[] {
  const byTable = new Map<string, Set<Tag>>();
  for (const tag of tags) {
    byTable.set(tableOf(tag), (byTable.get(tableOf(tag)) ?? new Set<Tag>()).add(tag));
  }
  if (byTable.has(ALL)) return [ALL_BUCKET];
  const buckets = [...byTable].flatMap(([table, changed]) =>
    changed.has(table) || changed.size > MAX_ROWS_PER_TABLE
      ? [anyRowOf(table), everyRowOf(table)]
      : [anyRowOf(table), ...[...changed].map(bucketOf)],
  );
  return [...new Set(buckets)];
}
