import { Injectable, Logger, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { detached, supervise } from '../async.js';
import type { Diagnosis } from '../diagnosis.js';
import { Problem } from '../problem.js';
import { ThrottledLog } from '../throttled-log.js';
import { Dialect } from './dialect.js';

/** Time for a probe to be late, and then for a second try on a new connection. */
const PROBE_TIMEOUT_MS = 1500;
const RETRY_MS = 250;
/** Readiness is public, so it cannot make us read the server's settings more often than this. */
const INSPECT_EVERY_MS = 1000;
/** How long one refused request keeps the database degraded. */
const REFUSAL_SHOWN_MS = 10_000;

const NO_ANSWER: Diagnosis = {
  cause: 'The server does not answer',
  fix: 'Check that it runs, and that DATABASE_URL leads to it',
};

export class DatabaseUnavailable extends Problem {
  constructor(members?: Record<string, unknown>) {
    const detail = 'The database cannot be reached. Try again shortly.';
    super(503, 'database_unavailable', detail, members);
  }
}

export class DatabaseBusy extends Problem {
  constructor() {
    super(503, 'database_busy', 'The database did not finish in time. Try again.');
  }
}

/**
 * A circuit breaker for the database. A failed probe starts an outage, during which callers are
 * refused at once instead of each waiting out a timeout. A background probe ends it.
 *
 * It also knows what is wrong with a database that is up: a bad setting, or a recent refusal.
 */
@Injectable()
export class DatabaseHealth implements OnModuleInit, OnApplicationShutdown {
  private readonly logger = new Logger('Database');
  private readonly throttled = new ThrottledLog('Database');
  private outage?: Diagnosis;
  private badSetting?: Diagnosis;
  private refusal?: { diagnosis: Diagnosis; shownUntil: number };
  private checking?: Promise<boolean>;
  private inspectedAt = -Infinity;
  private stopped = false;

  constructor(private readonly dialect: Dialect) {}

  get available(): boolean {
    return !this.outage;
  }

  /** Set while the database is down or degraded. */
  get diagnosis(): Diagnosis | undefined {
    const { outage, badSetting, refusal } = this;
    const isRecent = refusal && performance.now() < refusal.shownUntil;
    return outage ?? badSetting ?? (isRecent ? refusal.diagnosis : undefined);
  }

  assertAvailable(): void {
    if (this.outage) throw new DatabaseUnavailable();
  }

  /** Runs a SELECT that is always quick on a healthy server, on a connection kept for such. */
  async probe<Row>(sql: string, parameters: unknown[] = []): Promise<Row[]> {
    this.assertAvailable();
    const attempt = (): Promise<unknown[]> => inTime(this.dialect.probe(sql, parameters));
    try {
      return (await attempt()) as Row[];
    } catch (error) {
      if (!this.outage) void detached(() => this.reconnect(error as Error, attempt));
      throw new DatabaseUnavailable();
    }
  }

  /** Whether the database is up. Callers at the same moment share one probe. */
  check(): Promise<boolean> {
    return (this.checking ??= this.probe('SELECT 1')
      .then(() => true)
      .catch(() => false)
      .finally(() => (this.checking = undefined)));
  }

  /** Like {@link check}, and it also reads the server's settings, which can change at any time. */
  async inspect(): Promise<boolean> {
    if (!(await this.check())) return false;
    if (performance.now() < this.inspectedAt + INSPECT_EVERY_MS) return true;
    this.inspectedAt = performance.now();
    try {
      const [worst] = await inTime(this.dialect.checkSettings());
      this.recordSetting(worst && { cause: worst.cause, fix: worst.fix });
    } catch (error) {
      const reason = (error as Error).message;
      this.throttled.warn("Could not read the database's settings", { reason });
    }
    return this.available;
  }

  /** Looks into a failed request. A full disk or a refused login lets probes pass. */
  async investigate(error: Error): Promise<void> {
    if (!(await this.inspect())) return;
    const diagnosis = this.dialect.diagnose(error);
    if (diagnosis) this.refusal = { diagnosis, shownUntil: performance.now() + REFUSAL_SHOWN_MS };
    const fields = { reason: error.message, fix: diagnosis?.fix };
    this.throttled.warn('The database is up, but failed a request', fields);
  }

  async onModuleInit(): Promise<void> {
    await this.inspect();
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopped = true;
    await this.dialect.close();
  }

  private recordSetting(problem: Diagnosis | undefined): void {
    if (problem?.cause === this.badSetting?.cause) return;
    this.badSetting = problem;
    if (problem) this.logger.warn('The database has a setting that we cannot work with', problem);
    else this.logger.log("The database's settings are in order again");
  }

  /** Starts an outage, and ends it once `attempt` succeeds on a new connection. */
  private async reconnect(error: Error, attempt: () => Promise<unknown>): Promise<void> {
    const diagnose = (cause: unknown): Diagnosis => this.dialect.diagnose(cause) ?? NO_ANSWER;
    this.outage = diagnose(error);
    if (this.stopped) return;
    const fields = { reason: error.message, fix: this.outage.fix };
    this.logger.error('The database is unreachable', fields);
    while (this.outage) {
      this.dialect.disconnect();
      await sleep(RETRY_MS);
      if (this.stopped) return;
      this.outage = await attempt().then(() => undefined, diagnose);
    }
    this.logger.log('The database is back');
  }
}

function inTime<T>(probe: Promise<T>): Promise<T> {
  return supervise(probe, (waitedMs) => {
    if (waitedMs >= PROBE_TIMEOUT_MS) throw new Error(`No answer in ${waitedMs} ms`);
  });
}
