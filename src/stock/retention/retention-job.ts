import { Inject, Injectable, Logger } from '@nestjs/common';
import type { OnApplicationBootstrap, OnModuleDestroy } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { setTimeout as sleep } from 'node:timers/promises';
import { LockBusyError, LockService, LockUnavailableError } from '../../lock/index.js';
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
export class RetentionJob implements OnApplicationBootstrap, OnModuleDestroy {
  /** Since this replica started. */
  readonly totals = { rows: { forgotten: 0, packed: 0, folded: 0 }, failures: 0 };
  private readonly logger = new Logger('Retention');
  private readonly warnings = new ThrottledLog('Retention');
  private timer?: NodeJS.Timeout;
  private running?: Promise<void>;
  private isStopping = false;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly locks: LockService,
    private readonly clock: StockClock,
    private readonly host: HttpAdapterHost,
  ) {}

  onApplicationBootstrap(): void {
    // A command such as `audit` has no server, and must not change what it looks at.
    if (this.host.httpAdapter) this.timer = setInterval(() => void this.run(), INTERVAL_MS);
  }

  async onModuleDestroy(): Promise<void> {
    clearInterval(this.timer);
    this.isStopping = true;
    await this.running;
  }

  /** Makes one pass, unless another replica is making one. Never rejects. */
  run(): Promise<void> {
    this.running ??= this.passInTurn().finally(() => (this.running = undefined));
    return this.running;
  }

  /** The lock only saves work, so without Redis every replica makes its pass. */
  private async passInTurn(): Promise<void> {
    try {
      await this.locks.withLock('stock-retention', { waitMs: 0, counted: false }, () =>
        this.pass(),
      );
    } catch (error) {
      if (error instanceof LockUnavailableError) await this.pass();
      else if (!(error instanceof LockBusyError)) this.fail('A pass lost its lock', { err: error });
    }
  }

  private async pass(): Promise<void> {
    const { database, settings } = this;
    const skip = (id: number, err: unknown): void =>
      this.fail('An answer stays unpacked', { id, err });
    // Keys come first, so that nothing is packed only to be deleted.
    await this.runTask('forgotten', settings.STOCK_KEY_RETENTION_DAYS * DAY_MS, (cutoff) =>
      forgetKeys(database, cutoff),
    );
    await this.runTask('packed', settings.STOCK_PACK_AFTER_MINUTES * MINUTE_MS, (cutoff) =>
      packReceipts(database, cutoff, skip),
    );
    await this.runTask('folded', settings.STOCK_LEDGER_RETENTION_DAYS * DAY_MS, (cutoff) =>
      foldLedger(database, cutoff),
    );
  }

  /** An age of 0 turns the task off. After a failure, the next pass goes on where this one ended. */
  private async runTask(name: TaskName, ageMs: number, task: Task): Promise<void> {
    if (ageMs === 0 || this.isStopping) return;
    let stepStartedAt = performance.now();
    const endsAt = stepStartedAt + TASK_BUDGET_MS;
    let rows = 0;
    try {
      for await (const changed of task(this.clock.now() - ageMs)) {
        rows += changed;
        this.totals.rows[name] += changed;
        if (this.isStopping || performance.now() > endsAt) break;
        // Resting as long as the step took leaves the more to sales, the busier the database is.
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
