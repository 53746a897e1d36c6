import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { LockService } from '../../lock/index.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { LockWaitTimeout } from '../../platform/database/pipeline.js';
import type { KeyedOperation, Operation, Success } from '../operations/operation.js';
import { isSaleOrder } from '../operations/request.js';
import { SaleScreen } from '../sales/sale-screen.js';
import { StockCounters } from '../stock-counters.js';
import { Backlog } from './backlog.js';
import { BatchQueue } from './batch-queue.js';
import { BatchWriter, ROW_WAIT_MS, type RowWait, type Verdict } from './batch-writer.js';
import { HotSkus } from './hot-skus.js';
import { weightOf, type PendingOperation } from './pending-operation.js';
import { StuckSkus } from './stuck-skus.js';

/** A caller hears within five seconds, however many slow batches are ahead. */
const DEADLINE_MS = 4250;
/** Outside a rush, a deferral or two is chance, and a later open batch will find the row free. */
const MAX_OPEN_DEFERRALS = 2;
/** An operation that was deferred this often waits for all its rows, so it cannot starve. */
const MAX_DEFERRALS = 6;
/** How often an operation asks whether a stuck row has come free. */
const RETRY_MS = 25;

/**
 * The way in for every change of stock. It sorts operations into two queues:
 *
 * - The open queue waits for nobody. Its batch skips locked rows, and defers the operations that
 *   need them. So many quiet SKUs share a commit, and no other SKU can hold them up.
 * - The contended queue has every operation on a hot SKU. Replicas take turns, and a batch waits
 *   for its hot rows. So carts that overlap share a commit, and do not each wait for their own.
 *
 * An order that its flash sale is likely to refuse first passes the {@link SaleScreen}.
 */
@Injectable()
export class Scheduler implements OnApplicationShutdown {
  private readonly open: BatchQueue = new BatchQueue(() => this.run(this.open.take()), {
    lingers: true,
  });
  private readonly contended = new BatchQueue(() => this.runInTurn());
  private readonly screened = new BatchQueue(() => this.runScreen(), { lingers: true });
  private readonly hot = new HotSkus();
  private readonly stuck = new StuckSkus();

  constructor(
    private readonly backlog: Backlog,
    private readonly writer: BatchWriter,
    private readonly screen: SaleScreen,
    private readonly locks: LockService,
    private readonly counters: StockCounters,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Resolves once the operation is committed. After a 503 it may or may not have been applied. */
  submit(operation: Operation, arrivedAt = performance.now()): Promise<Success> {
    return new Promise((resolve, reject) => {
      const pending: PendingOperation = {
        operation,
        weight: weightOf(operation),
        deadline: arrivedAt + DEADLINE_MS,
        resolve,
        reject,
        deferrals: 0,
        contended: this.hot.among(operation.skus).length > 0,
        answered: false,
      };
      if (!this.backlog.admit(pending)) return;
      if (this.screen.isLikelyRefused(operation)) this.screened.add(pending);
      else this.enqueue(pending);
    });
  }

  /** An operation whose caller has hung up may still be in a batch. */
  async onApplicationShutdown(): Promise<void> {
    await this.screened.idle();
    await this.open.idle();
    await this.contended.idle();
  }

  private enqueue(pending: PendingOperation): void {
    if (!pending.answered) (pending.contended ? this.contended : this.open).add(pending);
  }

  private async runScreen(): Promise<void> {
    const batch = this.screened.take();
    try {
      const refusals = await this.screen.refusals(
        batch.map((each) => each.operation as KeyedOperation),
      );
      batch.forEach((pending, at) => {
        const refusal = refusals[at];
        if (!refusal) return this.enqueue(pending);
        this.counters.lockFreeRefusals++;
        this.backlog.answer(pending, refusal);
      });
    } catch (error) {
      for (const pending of batch) this.backlog.answer(pending, error as Error);
    }
  }

  /**
   * The Redis lock keeps the replicas' waiting out of the database, and lets their batches grow
   * meanwhile. It is passed on as soon as the rows are locked, so the next batch is already waiting
   * for them at the commit. Without it, the row locks alone keep batches in order.
   */
  private async runInTurn(): Promise<void> {
    const options = { waitMs: ROW_WAIT_MS, watchdogMs: this.settings.LOCK_LEASE_MS };
    let committed: Promise<void> | undefined;
    const runUntilLocked = (): Promise<void> =>
      new Promise((endTurn) => {
        const batch = this.contended.take();
        const wait = { skus: this.awaited(batch), onLocked: endTurn };
        committed = this.run(batch, wait).then(endTurn);
      });
    await this.locks.withBestEffortLock('stock-turn', options, runUntilLocked);
    await committed;
  }

  private awaited(batch: PendingOperation[]): string[] {
    const wanted = batch.flatMap(({ operation, deferrals }) =>
      deferrals < MAX_DEFERRALS ? this.hot.among(operation.skus) : operation.skus,
    );
    return wanted.filter((sku) => !this.stuck.has(sku));
  }

  /** Never rejects: a failure is the answer to the batch's operations. */
  private async run(batch: PendingOperation[], wait?: RowWait): Promise<void> {
    batch.sort(saleOrdersFirst);
    const operations = batch.map((pending) => pending.operation);
    this.hot.markPopular(operations);
    try {
      const verdicts = await this.writer.write(operations, wait);
      batch.forEach((pending, at) => this.settle(pending, verdicts[at]!));
    } catch (error) {
      if (error instanceof LockWaitTimeout) {
        // Skipping the rows that it waited for lets all who need other rows go on.
        this.stuck.suspect(wait?.skus ?? []);
        for (const pending of batch) this.enqueue(pending);
      } else {
        for (const pending of batch) this.backlog.answer(pending, error as Error);
      }
    }
  }

  private settle(pending: PendingOperation, verdict: Verdict): void {
    const isDeferred = 'busySkus' in verdict;
    this.stuck.clear(pending.operation.skus, isDeferred ? verdict.busySkus : []);
    if (isDeferred) this.defer(pending, verdict.busySkus);
    else this.backlog.answer(pending, verdict);
  }

  private defer(pending: PendingOperation, busySkus: string[]): void {
    if (pending.answered) return;
    this.counters.deferrals++;
    const isStuck = busySkus.some((sku) => this.stuck.has(sku));
    // Waiting for all its rows would not help it past a stuck one, so that does not count.
    if (!isStuck) pending.deferrals++;
    const isChance = pending.deferrals <= MAX_OPEN_DEFERRALS && !this.backlog.isMostlyContended;
    if (pending.contended || isStuck || !isChance) {
      this.hot.mark(busySkus);
      this.backlog.markContended(pending);
    }
    if (isStuck) setTimeout(() => this.enqueue(pending), RETRY_MS);
    else this.enqueue(pending);
  }
}

/**
 * So that such an order takes only units that the screen can see too. Otherwise:
 * 1. A batch releases the last unit, gives it to an order, and has not written that yet.
 * 2. The order's retry is screened. It finds neither the unit nor its key, and is refused.
 * 3. The batch commits, and the buyer has a unit that the caller knows nothing of.
 */
function saleOrdersFirst(a: PendingOperation, b: PendingOperation): number {
  return Number(isSaleOrder(b.operation.request)) - Number(isSaleOrder(a.operation.request));
}
