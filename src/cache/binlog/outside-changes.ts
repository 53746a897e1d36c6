import type { RowData } from '@vlasky/zongji';
import { isDeepStrictEqual } from 'node:util';

/** One row that direct SQL changed. A cascade's rows are not in the log. */
export interface RowChange {
  table: string;
  kind: 'insert' | 'update' | 'delete';
  /** The row's versions: before and after for an update, and otherwise one. */
  versions: Record<string, unknown>[];
  /** The columns that an update changed. A minimal row image hides those that were set to null. */
  columns: string[];
}

/** What was committed to cached tables outside `cache.write`. */
export interface OutsideChanges {
  /** In the order of their commits. */
  rows: RowChange[];
  /** Tables in which more may have changed than `rows` shows, as after a TRUNCATE. */
  unknownIn: Set<string>;
}

/**
 * Runs in the transaction that stores the position in the log, so what it writes there is written
 * once for each change. If it throws, it is given the same changes again. It must not wait for
 * locks, since invalidations wait for it.
 */
export type OutsideListener<Tx> = (tx: Tx, changes: OutsideChanges) => Promise<void>;

type Update = Record<'before' | 'after', RowData>;

export function toRowChange(table: string, eventName: string, row: RowData | Update): RowChange {
  if (eventName !== 'updaterows') {
    const kind = eventName === 'writerows' ? 'insert' : 'delete';
    return { table, kind, versions: [row], columns: [] };
  }
  const { before, after } = row as Update;
  // With a minimal row image, the later version has null for every column that was not set.
  const set = Object.entries(after).filter(([, value]) => value !== null);
  return {
    table,
    kind: 'update',
    versions: [before, { ...before, ...Object.fromEntries(set) }],
    columns: Object.keys(after).filter((name) => !isDeepStrictEqual(before[name], after[name])),
  };
}

export function mergeChanges(all: OutsideChanges[]): OutsideChanges {
  return {
    rows: all.flatMap(({ rows }) => rows),
    unknownIn: new Set(all.flatMap(({ unknownIn }) => [...unknownIn])),
  };
}
