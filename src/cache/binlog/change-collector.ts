import type { AnyBinlogEvent, QueryEvent } from '@vlasky/zongji';
import type { CachedTables } from '../cached-tables.js';
import { ALL, type Tag } from '../tags.js';
import type { Position } from './binlog-stream.js';
import { CHECKPOINT_TABLE } from './checkpoint.js';
import { toRowChange, type OutsideChanges, type RowChange } from './outside-changes.js';

/** A transaction that touches this table is the cache's own work. */
export const CLOCK_TABLE = 'cache_clock';

/** Bounds memory during a bulk change, which voids about everything anyway. */
const MAX_TAGS = 10_000;
/** The same for the rows that are kept for a listener. Past either, it learns only their tables. */
const MAX_KEPT = { rows: 20_000, bytes: 16_000_000 };
/** Where a file's first event begins. */
const FIRST_POSITION = 4;

export interface Changes {
  tags: Set<Tag>;
  /** The same changes by transaction, each with the position at which it ends. */
  transactions: (OutsideChanges & { end: Position })[];
  /** Where to resume once the tags are invalidated. */
  position: Position;
}

/** What has been read of the current transaction. */
class Transaction {
  readonly tags = new Set<Tag>();
  readonly tables = new Set<string>();
  readonly rows: RowChange[] = [];
  readonly unknownIn = new Set<string>();
  bytes = 0;
}

/** Reads binary log events, and gathers what changed behind the cache's back. */
export class ChangeCollector {
  private transaction = new Transaction();
  private changes?: Changes;
  /** How much `changes` holds. */
  private kept = { rows: 0, bytes: 0 };
  /** Whether the event that closes the current file has been read. */
  private fileIsClosed = false;

  constructor(
    private readonly databases: string[],
    private readonly tables: CachedTables,
    private file: string,
  ) {}

  get hasTags(): boolean {
    return Boolean(this.changes?.tags.size);
  }

  /** All that has been committed since the last call, if anything. */
  take(): Changes | undefined {
    const { changes } = this;
    this.changes = undefined;
    this.kept = { rows: 0, bytes: 0 };
    return changes;
  }

  add(event: AnyBinlogEvent): void {
    if ('rows' in event) {
      const table = event.tableMap[event.tableId]!.tableName;
      const rows = event.rows.map((row) => toRowChange(table, event.getEventName(), row));
      this.addRows(table, rows, event.size);
    } else if ('query' in event) {
      if (/^(BEGIN|SAVEPOINT|ROLLBACK TO|XA START|XA END)\b/i.test(event.query)) return;
      this.addUnknown(this.tablesChangedBy(event));
      this.commit(event.nextPosition);
    } else if ('xid' in event) {
      this.commit(event.nextPosition);
    } else if (event.getEventName() === 'rotate' && 'binlogName' in event) {
      // A rotation that is in the file has a time. One that the server makes up for us has none.
      if (event.timestamp > 0) this.fileIsClosed = true;
      if (event.binlogName !== this.file) this.enter(event.binlogName);
    } else if (event.getEventName() === 'unknown' && event.size === 0) {
      // The stop event is the only one with no body.
      this.fileIsClosed = true;
    }
  }

  private addRows(table: string, rows: RowChange[], bytes: number): void {
    const { transaction, kept } = this;
    transaction.tables.add(table);
    for (const row of rows.flatMap(({ versions }) => versions)) {
      addTag(transaction.tags, this.tables.tagOfRow(table, row));
    }
    transaction.bytes += bytes;
    const fits =
      kept.rows + transaction.rows.length + rows.length <= MAX_KEPT.rows &&
      kept.bytes + transaction.bytes <= MAX_KEPT.bytes;
    if (fits) transaction.rows.push(...rows);
    else transaction.unknownIn.add(table);
  }

  private addUnknown(tables: string[]): void {
    if (tables.length > 0) this.transaction.tags.add(ALL);
    for (const table of tables) this.transaction.unknownIn.add(table);
  }

  /** A file that was not closed, by a crash or because it was cut short, may have lost changes. */
  private enter(file: string): void {
    this.file = file;
    if (!this.fileIsClosed) {
      this.transaction = new Transaction();
      this.addUnknown(this.tables.names);
      this.commit(FIRST_POSITION);
    }
    this.fileIsClosed = false;
  }

  /** TRUNCATE, ALTER and the like arrive as text, with no rows to look at. */
  private tablesChangedBy({ schema, query }: QueryEvent): string[] {
    // Its rows came earlier, when it was only prepared.
    if (/^XA COMMIT/i.test(query)) return this.tables.names;
    if (/^(ANALYZE|OPTIMIZE)\b/i.test(query)) return [];
    const text = query.toLowerCase();
    const words = new Set(text.split(/\W+/));
    const isOurs = this.databases.some(
      (name) => schema === name || text.includes(name.toLowerCase()),
    );
    return isOurs ? this.tables.names.filter((table) => words.has(table)) : [];
  }

  private commit(offset: number): void {
    const { tags, tables, rows, unknownIn, bytes } = this.transaction;
    this.transaction = new Transaction();
    // Storing the position must not become a reason to store the position.
    if (tables.has(CHECKPOINT_TABLE)) return;
    const position = { file: this.file, position: offset };
    this.changes ??= { tags: new Set(), transactions: [], position };
    this.changes.position = position;
    if (tables.has(CLOCK_TABLE) || tags.size === 0) return;

    for (const tag of tags) addTag(this.changes.tags, tag);
    const last = this.changes.transactions.at(-1);
    if (rows.length === 0 && last?.rows.length === 0) {
      // Past the bounds no rows are kept, and the list must not grow either.
      for (const table of unknownIn) last.unknownIn.add(table);
      last.end = position;
    } else {
      this.changes.transactions.push({ rows, unknownIn, end: position });
    }
    this.kept.rows += rows.length;
    this.kept.bytes += bytes;
  }
}

function addTag(tags: Set<Tag>, tag: Tag): void {
  tags.add(tags.size < MAX_TAGS ? tag : ALL);
}
