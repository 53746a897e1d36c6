import type { EntityManager } from 'typeorm';

export type Cells = string[];

/** What one kind of export holds. */
export interface Table {
  headings: string[];
  /** How many products, categories or SKUs there are. */
  total: number;
  pages: Iterable<Page> | AsyncIterable<Page>;
}

/** Small enough to be read and written in a few milliseconds, since requests wait meanwhile. */
export interface Page {
  rows: Cells[];
  /** How many of the total these rows are about. */
  count: number;
}

/** `db` is in a snapshot, which lasts until the last page is read. */
export type OpenTable = (db: EntityManager) => Promise<Table>;
