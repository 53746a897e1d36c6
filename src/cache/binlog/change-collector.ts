import type { AnyBinlogEvent, QueryEvent, RowData } from '@vlasky/zongji';
import type { CachedTables } from '../cached-tables.js';
import { ALL, type Tag } from '../tags.js';
import type { Position } from './binlog-stream.js';

/** A transaction that touches one of these is the cache's own work. */
export const CLOCK_TABLE = 'cache_clock';
export const POSITION_TABLE = 'cache_binlog';

/** Bounds memory during a bulk change, which voids about everything anyway. */
const MAX_TAGS = 10_000;

export interface Changes {
  tags: Set<Tag>;
  /** Where to resume once the tags are invalidated. */
  position: Position;
}

/** Reads binary log events, and gathers the tags of what changed behind the cache's back. */
export class ChangeCollector {
  private transaction = { tags: new Set<Tag>(), tables: new Set<string>() };
  private changes?: Changes;

  constructor(
    private readonly database: string,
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
      // An update may move a row to another id or parent: both have changed.
      const isUpdate = event.getEventName() === 'updaterows';
      const rows = isUpdate ? event.rows.flatMap((row) => [row.before, row.after]) : event.rows;
      for (const row of rows as RowData[]) {
        addTag(this.transaction.tags, this.tables.tagOfRow(table, row));
      }
    } else if ('query' in event) {
      if (/^(BEGIN|SAVEPOINT|ROLLBACK TO|XA START|XA END)\b/i.test(event.query)) return;
      if (this.mayChangeCachedData(event)) this.transaction.tags.add(ALL);
      this.commit(event.nextPosition);
    } else if ('xid' in event) {
      this.commit(event.nextPosition);
    } else if ('binlogName' in event) {
      this.file = event.binlogName;
    }
  }

  /** TRUNCATE, ALTER and the like arrive as text, with no rows to look at. */
  private mayChangeCachedData({ schema, query }: QueryEvent): boolean {
    // Its rows came earlier, when it was only prepared.
    if (/^XA COMMIT/i.test(query)) return true;
    const words = new Set(query.toLowerCase().split(/\W+/));
    const isOurs = schema === this.database || query.includes(this.database);
    return isOurs && this.tables.names.some((table) => words.has(table));
  }

  private commit(position: number): void {
    const { tags, tables } = this.transaction;
    this.transaction = { tags: new Set(), tables: new Set() };
    // Storing the position must not become a reason to store the position.
    if (tables.has(POSITION_TABLE)) return;
    this.changes = {
      tags: this.changes?.tags ?? new Set(),
      position: { file: this.file, position },
    };
    if (!tables.has(CLOCK_TABLE)) for (const tag of tags) addTag(this.changes.tags, tag);
  }
}

function addTag(tags: Set<Tag>, tag: Tag): void {
  tags.add(tags.size < MAX_TAGS ? tag : ALL);
}
