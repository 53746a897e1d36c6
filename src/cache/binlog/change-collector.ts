import type { AnyBinlogEvent, QueryEvent, RowData } from '@vlasky/zongji';
import type { CachedTables } from '../cached-tables.js';
import { ALL, type Tag } from '../tags.js';
import type { Position } from './binlog-stream.js';
import { CHECKPOINT_TABLE } from './checkpoint.js';

/** A transaction that touches this table is the cache's own work. */
export const CLOCK_TABLE = 'cache_clock';

/** Bounds memory during a bulk change, which voids about everything anyway. */
const MAX_TAGS = 10_000;
/** Where a file's first event begins. */
const FIRST_POSITION = 4;

type Update = Record<'before' | 'after', RowData>;

export interface Changes {
  tags: Set<Tag>;
  /** Where to resume once the tags are invalidated. */
  position: Position;
}

/** Reads binary log events, and gathers the tags of what changed behind the cache's back. */
export class ChangeCollector {
  private transaction = { tags: new Set<Tag>(), tables: new Set<string>() };
  private changes?: Changes;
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
    return changes;
  }

  add(event: AnyBinlogEvent): void {
    if ('rows' in event) {
      const table = event.tableMap[event.tableId]!.tableName;
      this.transaction.tables.add(table);
      const isUpdate = event.getEventName() === 'updaterows';
      const rows = isUpdate ? (event.rows as Update[]).flatMap(versionsOf) : event.rows;
      for (const row of rows as RowData[]) {
        addTag(this.transaction.tags, this.tables.tagOfRow(table, row));
      }
    } else if ('query' in event) {
      if (/^(BEGIN|SAVEPOINT|ROLLBACK TO|XA START|XA END)\b/i.test(event.query)) return;
      if (this.mayChangeCachedData(event)) this.transaction.tags.add(ALL);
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

  /** A file that was not closed, by a crash or because it was cut short, may have lost changes. */
  private enter(file: string): void {
    this.file = file;
    if (!this.fileIsClosed) {
      this.transaction = { tags: new Set([ALL]), tables: new Set() };
      this.commit(FIRST_POSITION);
    }
    this.fileIsClosed = false;
  }

  /** TRUNCATE, ALTER and the like arrive as text, with no rows to look at. */
  private mayChangeCachedData({ schema, query }: QueryEvent): boolean {
    // Its rows came earlier, when it was only prepared.
    if (/^XA COMMIT/i.test(query)) return true;
    const text = query.toLowerCase();
    const words = new Set(text.split(/\W+/));
    const isOurs = this.databases.some(
      (name) => schema === name || text.includes(name.toLowerCase()),
    );
    return isOurs && this.tables.names.some((table) => words.has(table));
  }

  private commit(position: number): void {
    const { tags, tables } = this.transaction;
    this.transaction = { tags: new Set(), tables: new Set() };
    // Storing the position must not become a reason to store the position.
    if (tables.has(CHECKPOINT_TABLE)) return;
    this.changes = {
      tags: this.changes?.tags ?? new Set(),
      position: { file: this.file, position },
    };
    if (!tables.has(CLOCK_TABLE)) for (const tag of tags) addTag(this.changes.tags, tag);
  }
}

/**
 * An update may move a row to another id or parent, so both versions count. With a minimal row image,
 * the later one has null for every column that was not set.
 */
function versionsOf({ before, after }: Update): RowData[] {
  const set = Object.entries(after).filter(([, value]) => value !== null);
  return [before, { ...before, ...Object.fromEntries(set) }];
}

function addTag(tags: Set<Tag>, tag: Tag): void {
  tags.add(tags.size < MAX_TAGS ? tag : ALL);
}
