import { Inject, Injectable, Logger } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { BackgroundJobs, type BackgroundJob } from '../../platform/background-jobs.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { ThrottledLog } from '../../platform/throttled-log.js';
import { StockClock } from '../stock-clock.js';
import { foldLedger } from './fold-ledger.js';
import { forgetKeys } from './forget-keys.js';
import { packReceipts } from './pack-receipts.js';
import type { Task } from './task.js';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const INTERVAL_MS = MINUTE_MS;
/** A task's time in one pass, so that the backlog of one does not keep the others waiting. */
const TASK_BUDGET_MS = 18_000;

type TaskName = 'forgotten' | 'packed' | 'folded';

/** Keeps the stock tables from growing more than they must. See docs/retention.md. */
@Injectable()
export class RetentionJob {
  /** Since this replica started. */
  readonly totals = { rows: { forgotten: 0, packed: 0, folded: 0 }, failures: 0 };
  private readonly logger = new Logger('Retention');
  private readonly warnings = new ThrottledLog('Retention');
  private readonly job: BackgroundJob;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly clock: StockClock,
    jobs: BackgroundJobs,
  ) {
    const work = (mustStop: () => boolean): Promise<void> => this.pass(mustStop);
    this.job = jobs.add({ name: 'stock-retention', everyMs: INTERVAL_MS, work });
  }

  /** Makes one pass, unless another replica is making one. Never rejects. */
  run(): Promise<void> {
    return this.job.run();
  }

  private async pass(mustStop: () => boolean): Promise<void> {
    const { database, settings } = this;
    const keyDays = settings.STOCK_KEY_RETENTION_DAYS;
    const packMinutes = settings.STOCK_PACK_AFTER_MINUTES;
    const ledgerDays = settings.STOCK_LEDGER_RETENTION_DAYS;
    const skip = (id: number, err: unknown): void =>
      this.fail('An answer stays unpacked', { id, err });
    // Keys come first, so that nothing is packed only to be deleted.
    const tasks: [name: TaskName, ageMs: number, task: Task][] = [
      ['forgotten', keyDays * DAY_MS, (cutoff) => forgetKeys(database, cutoff)],
      ['packed', packMinutes * MINUTE_MS, (cutoff) => packReceipts(database, cutoff, skip)],
      ['folded', ledgerDays * DAY_MS, (cutoff) => foldLedger(database, cutoff)],
    ];
    for (const [name, ageMs, task] of tasks) await this.runTask(name, ageMs, mustStop, task);
  }

  /** An age of 0 turns the task off. After a failure, the next pass goes on where this one ended. */
  private async runTask(
    name: TaskName,
    ageMs: number,
    mustStop: () => boolean,
    task: Task,
  ): Promise<void> {
    if (ageMs === 0 || mustStop()) return;
    let stepStartedAt = performance.now();
    const endsAt = stepStartedAt + TASK_BUDGET_MS;
    let rows = 0;
    try {
      for await (const changed of task(this.clock.now() - ageMs)) {
        rows += changed;
        this.totals.rows[name] += changed;
        if (mustStop() || performance.now() > endsAt) break;
        // It rests for as long as the step took, so it backs off when the database is busy.
        await sleep(performance.now() - stepStartedAt);
        stepStartedAt = performance.now();
      }
    } catch (error) {
      this.fail('A retention task failed', { task: name, err: error });
    }
    if (rows > 0) this.logger.log(`Old stock rows were ${name}`, { rows });
  }

  private fail(message: string, fields: object): void {
    this.totals.failures++;
    this.warnings.warn(message, fields);
  }
}
