import ZongJi, { type AnyBinlogEvent } from '@vlasky/zongji';
import type { Connection, ConnectionOptions } from 'mysql2';
import { randomInt } from 'node:crypto';
import type { Socket } from 'node:net';

const HEARTBEAT_NS = 500_000_000;
/** Three seconds, counted in ticks so that a process which was stopped first reads its socket. */
const SILENCE = { tickMs: 250, maxTicks: 12 };
/** `unknown` is there for the event that a server writes when it stops. */
const EVENTS = [
  'rotate',
  'unknown',
  'heartbeat',
  'query',
  'xid',
  'tablemap',
  'writerows',
  'updaterows',
  'deleterows',
];

export interface Position {
  file: string;
  position: number;
}

export interface StreamOptions {
  server: ConnectionOptions;
  /** By database. Rows of other tables are not even decoded. */
  tables: Record<string, string[]>;
  from: Position;
  signal: AbortSignal;
}

/** Delivers the binary log's events until the signal aborts. Rejects when the stream breaks. */
export async function streamBinlog(
  { server, tables, from, signal }: StreamOptions,
  onEvent: (event: AnyBinlogEvent) => void,
): Promise<void> {
  if (signal.aborted) return;
  const zongji = new ZongJi(server);
  let stop = (): void => undefined;
  const ended = new Promise<void>((resolve, reject) => {
    stop = () => resolve();
    signal.addEventListener('abort', stop);
    zongji.on('error', reject).on('binlog', onEvent);
  });
  zongji.start({
    // The server drops an older reader with the same id, so two must never share one.
    serverId: randomInt(2 ** 30, 2 ** 31),
    filename: from.file,
    position: from.position,
    includeEvents: EVENTS,
    includeSchema: tables,
  });
  // Without heartbeats, a frozen server looks like an idle one. zongji has no option for them.
  const { connection } = zongji as unknown as { connection: Connection & { stream: Socket } };
  connection.query(
    `SET @master_heartbeat_period = ${HEARTBEAT_NS}, @source_heartbeat_period = ${HEARTBEAT_NS}`,
    (error) => error && zongji.emit('error', error),
  );

  let [bytesRead, silentTicks] = [0, 0];
  const watchdog = setInterval(() => {
    silentTicks = connection.stream.bytesRead > bytesRead ? 0 : silentTicks + 1;
    bytesRead = connection.stream.bytesRead;
    if (silentTicks < SILENCE.maxTicks) return;
    const silence = new Error('The server sends no heartbeat');
    zongji.emit('error', Object.assign(silence, { code: 'ETIMEDOUT' }));
  }, SILENCE.tickMs);
  try {
    await ended;
  } finally {
    clearInterval(watchdog);
    signal.removeEventListener('abort', stop);
    zongji.stop();
  }
}

/** Whether trying again from the same position would fail the same way. */
export function isPositionLost(error: unknown): boolean {
  const { code, errno, fatal } = error as { code?: string; errno?: number; fatal?: boolean };
  // 1236: the file was purged or is damaged, or no event begins at the position.
  // No code at all: zongji cannot decode an event, such as a row from before an ALTER.
  return errno === 1236 || (code === undefined && !fatal);
}
