import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { BackgroundJobs, type BackgroundJob } from '../platform/background-jobs.js';
import { Database } from '../platform/database/database.js';
import { LockWaitTimeout } from '../platform/database/pipeline.js';
import { BatchWriter } from './batching/batch-writer.js';
import type { StepOperation } from './operations/operation.js';
import { StockClock } from './stock-clock.js';
import { StockCounters } from './stock-counters.js';
import { findOverdue, type Overdue } from './store/overdue.js';

const INTERVAL_MS = 500;
/** A sale of the same SKU waits for one page at most. */
const LINES_PER_PAGE = 250;
/** Each round also waits for the rows that the last one found busy. The next sweep takes the rest. */
const MAX_ROUNDS = 4;
/** While sales are waiting, the pause after a page, as a share of the time that it took. */
const PAUSE_SHARE = 0.5;

/**
 * Puts the units of overdue reservations back on sale, a page at a time. It has its own connection
 * and takes no place in the queues, so a backlog of expiries cannot crowd out sales.
 */
@Injectable()
export class ExpirySweeper {
  readonly job: BackgroundJob;

  constructor(
    private readonly database: Database,
    private readonly writer: BatchWriter,
    private readonly clock: StockClock,
    private readonly counters: StockCounters,
    jobs: BackgroundJobs,
  ) {
    this.job = jobs.add({
      name: 'stock-expiry',
      everyMs: INTERVAL_MS,
      isDue: async () => (await this.page(this.clock.now())).length > 0,
      work: (mustStop) => this.expireAll(mustStop),
    });
  }

  /** A second expiry of a reservation changes nothing. */
  private async expireAll(mustStop: () => boolean): Promise<void> {
    const now = this.clock.now();
    // SKUs that a frozen replica has. Their reservations are left for the next sweep.
    const blocked = new Set<string>();
    let page = await this.page(now);
    while (page.length > 0 && !mustStop()) {
      const start = performance.now();
      const free = page.filter(({ skus }) => !skus.some((sku) => blocked.has(sku)));
      for (const sku of await this.expirePage(free)) blocked.add(sku);
      if (this.counters.queueLength > 0) await sleep((performance.now() - start) * PAUSE_SHARE);
      page = await this.page(now, page.at(-1));
    }
  }

  /** First all whose rows are free, then the rest. Returns the SKUs that are stuck. */
  private async expirePage(page: Overdue[]): Promise<string[]> {
    const request = { kind: 'expire' } as const;
    let operations: StepOperation[] = page.map(({ id, skus }) => ({
      request,
      skus,
      reservationId: id,
      actor: null,
    }));
    const awaited: string[] = [];
    try {
      for (let round = 0; round < MAX_ROUNDS && operations.length > 0; round++) {
        const { deferred, busySkus } = await this.write(operations, awaited);
        operations = deferred;
        awaited.push(...busySkus);
      }
      return [];
    } catch (error) {
      if (!(error instanceof LockWaitTimeout)) throw error;
      // The timeout does not say which of the rows is stuck.
      return (await this.write(operations, [])).busySkus;
    }
  }

  private async write(
    operations: StepOperation[],
    awaited: string[],
  ): Promise<{ deferred: StepOperation[]; busySkus: string[] }> {
    const verdicts = await this.writer.write(operations, { skus: awaited });
    const busySkus: string[] = [];
    for (const verdict of verdicts) {
      if ('busySkus' in verdict) busySkus.push(...verdict.busySkus);
      else this.counters.record({ kind: 'expire' }, verdict);
    }
    return { deferred: operations.filter((_, at) => 'busySkus' in verdicts[at]!), busySkus };
  }

  private page(now: number, after?: Overdue): Promise<Overdue[]> {
    return this.database.read(
      (db) => findOverdue(db, now, after, LINES_PER_PAGE, this.database.forceIndex),
      { pool: 'checkout' },
    );
  }
}
