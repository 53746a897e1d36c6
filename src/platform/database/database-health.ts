import { Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { detached, supervise } from '../async.js';
import type { Diagnosis } from '../diagnosis.js';
import { Problem } from '../problem.js';
import { Dialect } from './dialect.js';

const PROBE_TIMEOUT_MS = 1000;
const RETRY_MS = 250;
const WARN_EVERY_MS = 10_000;

export class DatabaseUnavailable extends Problem {
  constructor(members?: Record<string, unknown>) {
    super(
      503,
      'database_unavailable',
      'The database cannot be reached. Try again shortly.',
      members,
    );
  }
}

/**
 * Knows whether the database is up. One failed or slow probe starts an outage, during which
 * callers are refused at once instead of each waiting out a timeout; a background probe ends it.
 */
@Injectable()
export class DatabaseHealth implements OnApplicationShutdown {
  private readonly logger = new Logger('Database');
  private up = true;
  private stopped = false;
  private checking?: Promise<boolean>;
  private warnedAt = -Infinity;

  constructor(private readonly dialect: Dialect) {}

  get available(): boolean {
    return this.up;
  }

  get diagnosis(): Diagnosis | undefined {
    if (this.up) return undefined;
    return { cause: 'The server does not answer', fix: 'Check the server and the network' };
  }

  assertAvailable(): void {
    if (!this.up) throw new DatabaseUnavailable();
  }

  /** Runs a query that is always quick on a healthy server, on a connection kept for such. */
  async probe<Row>(sql: string, parameters: unknown[] = []): Promise<Row[]> {
    this.assertAvailable();
    const attempt = (): Promise<unknown[]> =>
      supervise(this.dialect.probe(sql, parameters), (waitedMs) => {
        if (waitedMs >= PROBE_TIMEOUT_MS) throw new Error(`No answer in ${waitedMs} ms`);
      });
    try {
      return (await attempt()) as Row[];
    } catch (error) {
      if (this.up) void detached(() => this.rideOut(error as Error, attempt));
      throw new DatabaseUnavailable();
    }
  }

  /** Asks the database whether it is there. Callers at the same moment share one question. */
  check(): Promise<boolean> {
    return (this.checking ??= this.probe('SELECT 1')
      .then(() => true)
      .catch(() => false)
      .finally(() => (this.checking = undefined)));
  }

  /** Looks into a failure. A full disk or a refused login lets probes pass, so say what it was. */
  async investigate(cause: Error): Promise<void> {
    if (!(await this.check()) || performance.now() < this.warnedAt + WARN_EVERY_MS) return;
    this.warnedAt = performance.now();
    this.logger.warn('The database is up, but failed a request', { reason: cause.message });
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopped = true;
    await this.dialect.close();
  }

  private async rideOut(cause: Error, attempt: () => Promise<unknown>): Promise<void> {
    this.up = false;
    if (!this.stopped) this.logger.error('The database is unreachable', { reason: cause.message });
    while (!this.up) {
      this.dialect.disconnect();
      await sleep(RETRY_MS);
      if (this.stopped) return;
      this.up = await attempt().then(
        () => true,
        () => false,
      );
    }
    this.logger.log('The database is back');
  }
}
