import { Injectable } from '@nestjs/common';
import { stringify } from 'csv-stringify/sync';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { ProductStore } from '../../catalog/products/product-store.js';
import { Database } from '../../platform/database/database.js';
import { Overload } from '../../platform/overload.js';
import { Problem } from '../../platform/problem.js';
import type { FileKind } from '../own-columns.js';
import { categoryTable } from './category-table.js';
import { productTable } from './product-table.js';
import { stockTable } from './stock-table.js';
import type { Cells, OpenTable, Table } from './table.js';

/** On one replica. Each has a database connection of its own. */
const MAX_RUNNING = 2;
/** Long enough to queue behind a small export. */
const TURN_WAIT_MS = 2000;
const TURN_POLL_MS = 50;
/** While a snapshot lasts, the database must keep every row version that it can see. */
const SNAPSHOT_LIMIT_MS = 600_000;

/** Without it, Excel reads a CSV file in the computer's legacy encoding. */
const BOM = '\uFEFF';

/** Takes the next piece of the file, and settles once it is ready for another. */
export type Sink = (piece: Buffer) => Promise<void>;
type OnExported = (done: number, total: number) => void;

/** Writes the shop's data as CSV, all from one snapshot and no faster than it is taken. */
@Injectable()
export class ExportService {
  private running = 0;
  private readonly tables: Record<FileKind, OpenTable> = {
    categories: categoryTable,
    products: (db) => productTable(db, this.products),
    stock: stockTable,
  };

  constructor(
    private readonly database: Database,
    private readonly products: ProductStore,
    private readonly overload: Overload,
  ) {}

  /** Gives the number of products, categories or SKUs. */
  async export(kind: FileKind, sink: Sink, onProgress?: OnExported): Promise<number> {
    await this.takeTurn();
    try {
      return await this.database.snapshot(
        async (db) => writeTable(await this.tables[kind](db), sink, onProgress),
        { pool: 'none', timeoutMs: SNAPSHOT_LIMIT_MS },
      );
    } finally {
      this.running--;
    }
  }

  private async takeTurn(): Promise<void> {
    for (let waitedMs = 0; this.running >= MAX_RUNNING; waitedMs += TURN_POLL_MS) {
      if (waitedMs >= TURN_WAIT_MS) {
        this.overload.record('exports_full');
        throw Problem.overloaded(`${MAX_RUNNING} exports are running. Try again after them.`);
      }
      await sleep(TURN_POLL_MS);
    }
    this.running++;
  }
}

/**
 * Each piece but the last ends one byte into a row. If the process dies between two pieces, what
 * was saved therefore ends in a row that is cut off, and an import refuses it.
 */
async function writeTable(table: Table, sink: Sink, onProgress?: OnExported): Promise<number> {
  let unsent: Buffer = Buffer.from(BOM + csvOf([table.headings]));
  let done = 0;
  for await (const { rows, count } of table.pages) {
    const page = Buffer.from(csvOf(rows));
    await sink(Buffer.concat([unsent, page.subarray(0, 1)]));
    unsent = page.subarray(1);
    done += count;
    onProgress?.(done, table.total);
    // SQLite answers without I/O, so nothing else would let a waiting request in.
    await nextTurn();
  }
  await sink(unsent);
  return done;
}

/** cells.ts disarms formulas. The library's `escape_formulas` would also mark negative numbers. */
function csvOf(rows: Cells[]): string {
  return stringify(rows, { record_delimiter: 'windows', quoted_match: /[;\t\n]/ });
}
