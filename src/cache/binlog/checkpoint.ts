import type { AnyBinlogEvent, RowData } from '@vlasky/zongji';
import type { Queryable } from './binlog-options.js';
import type { Position } from './binlog-stream.js';

export const CHECKPOINT_TABLE = 'cache_binlog';
/** The server's id has a row of its own, because version 0.1.0 replaces the first row whole. */
const POSITION_ROW = 1;
const SERVER_ROW = 2;

/** Where to resume, and in which server's log. Version 0.1.0 stored no server. */
export interface Checkpoint extends Position {
  serverId?: number;
}

export async function readCheckpoint(db: Queryable, lock = ''): Promise<Checkpoint | undefined> {
  const rows = await db.query<(Position & { id: number })[]>(
    `SELECT id, file, position FROM ${CHECKPOINT_TABLE} ${lock}`,
  );
  const stored = rows.find(({ id }) => id === POSITION_ROW);
  const server = rows.find(({ id }) => id === SERVER_ROW);
  // Some drivers give a BIGINT as a string.
  const serverId = server && Number(server.position);
  return stored && { file: stored.file, position: Number(stored.position), serverId };
}

/** For two positions in one server's log, whose files are numbered. */
export function isAfter(a: Position, b: Position): boolean {
  return (a.file.localeCompare(b.file, 'en', { numeric: true }) || a.position - b.position) > 0;
}

export async function storeCheckpoint(
  tx: Queryable,
  { file, position, serverId }: Required<Checkpoint>,
): Promise<void> {
  await tx.query(
    `INSERT INTO ${CHECKPOINT_TABLE} (id, file, position) VALUES (?, ?, ?), (?, 'server_id', ?)
     ON DUPLICATE KEY UPDATE file = VALUES(file), position = VALUES(position)`,
    [POSITION_ROW, file, position, SERVER_ROW, serverId],
  );
}

/**
 * Checks that a checkpoint belongs to the log that is being read. After a restore or a reset of the
 * log, its file and offset may well exist, and reading on from there would skip changes silently.
 *
 * Storing a checkpoint is itself logged, at a later offset than the one that it stores. So the right
 * log has that write between the checkpoint and the end that the log had when we began to read.
 */
export class CheckpointCheck {
  result: 'pending' | 'passed' | 'failed' = 'pending';
  private file: string;

  constructor(
    private readonly checkpoint: Position,
    private readonly end: Position,
  ) {
    this.file = checkpoint.file;
  }

  add(event: AnyBinlogEvent): void {
    if (this.result !== 'pending') return;
    if ('binlogName' in event) this.file = event.binlogName;
    if (this.storesCheckpoint(event)) this.result = 'passed';
    else if (this.isAtEnd(event)) this.result = 'failed';
  }

  private storesCheckpoint(event: AnyBinlogEvent): boolean {
    if (!('rows' in event)) return false;
    if (event.tableMap[event.tableId]!.tableName !== CHECKPOINT_TABLE) return false;
    const isUpdate = event.getEventName() === 'updaterows';
    const rows = (isUpdate ? event.rows.map((row) => row.after) : event.rows) as RowData[];
    return rows.some((row) => Number(row.position) === this.checkpoint.position);
  }

  private isAtEnd(event: AnyBinlogEvent): boolean {
    // The server sends a heartbeat only when it has nothing else to send.
    if (event.getEventName() === 'heartbeat') return true;
    return 'xid' in event && this.file === this.end.file && event.nextPosition >= this.end.position;
  }
}
