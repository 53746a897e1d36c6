import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { LockService } from '../../lock/index.js';
import { detached } from '../../platform/async.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import type { Operation } from '../operations/operation.js';
import { StockCounters } from '../stock-counters.js';
import { BatchWriter, type Verdict } from './batch-writer.js';
import { Lane, type Ticket } from './lane.js';

/** After this, a batch goes on with the row locks alone, as it does when Redis is down. */
const LOCK_WAIT_MS = 500;
const MAX_LOCK_NAMES = 100;
/** An operation that was put off this often waits for all its SKUs, so it cannot starve. */
const MAX_MISSES = 4;

/**
 * Turns waiting operations into batches. A SKU that is in demand, or stuck behind a frozen
 * replica, gets a lane in which its operations wait for its lock. All the others share the open
 * lane, which never waits: so many quiet SKUs share a commit, and no SKU holds up another.
 */
@Injectable()
export class Lanes implements OnApplicationShutdown {
  private readonly lanes = new Map<string, Lane>();
  private readonly running = new Set<Promise<void>>();
  /** Lanes that wait for rows leave half of the pool to the open lane and to other features. */
  private readonly mayWait: LimitFunction;

  constructor(
    private readonly writer: BatchWriter,
    private readonly locks: LockService,
    private readonly counters: StockCounters,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {
    this.mayWait = pLimit(Math.ceil(settings.DATABASE_POOL_SIZE / 2));
  }

  /** The lane for a new operation: that of one of its SKUs, if there is one. */
  choose(skus: string[]): Lane {
    if (this.lanes.size === 0) return this.laneOf(skus.slice(0, 1));
    for (const sku of skus) {
      const lane = this.lanes.get(sku);
      if (lane) return lane;
    }
    return this.laneOf([]);
  }

  /** An operation whose caller has hung up may still be in a batch. */
  async onApplicationShutdown(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }

  private laneOf(skus: string[]): Lane {
    const name = Lane.nameOf(skus);
    let lane = this.lanes.get(name);
    if (!lane) {
      this.lanes.set(name, (lane = new Lane(skus)));
      const run = detached(() => this.drain(lane!)).finally(() => this.running.delete(run));
      this.running.add(run);
    }
    return lane;
  }

  private async drain(lane: Lane): Promise<void> {
    // Not a timer: it only lets in the requests that have arrived already.
    await nextTurn();
    while (lane.weight > 0) {
      await (lane.skus.length > 0 ? this.mayWait(() => this.runLocked(lane)) : this.run(lane));
      await nextTurn();
    }
    this.lanes.delete(Lane.nameOf(lane.skus));
  }

  /**
   * The lock makes replicas take turns, and keeps their waiting out of the database. It is passed
   * on once the batch is written, so the next replica gets ready while this one waits for the disk.
   */
  private async runLocked(lane: Lane): Promise<void> {
    const names = lane.skus.slice(0, MAX_LOCK_NAMES).map((sku) => `stock:${sku}`);
    const options = { waitMs: LOCK_WAIT_MS, watchdogMs: this.settings.LOCK_LEASE_MS };
    let finished: Promise<void> | undefined;
    const untilWritten = (): Promise<void> =>
      new Promise((written) => void (finished = this.run(lane, written).then(written)));
    await this.locks.withBestEffortLock(names, options, untilWritten);
    await finished;
  }

  /** Never rejects: a failure is the answer to the batch's operations. */
  private async run(lane: Lane, onWritten?: () => void): Promise<void> {
    let batch: Ticket[] | undefined;
    // A transaction that lost a race is run again, with the same batch.
    const tickets = (): Ticket[] => (batch ??= lane.take());
    const operations = (): Operation[] => tickets().map((ticket) => ticket.operation);
    try {
      const verdicts = await this.writer.write(lane.skus, operations, onWritten);
      this.counters.batches++;
      tickets().forEach((ticket, at) => this.settle(ticket, verdicts[at]!));
    } catch (error) {
      for (const ticket of tickets()) ticket.answer(error as Error);
    }
  }

  private settle(ticket: Ticket, verdict: Verdict): void {
    if ('busySkus' in verdict) return this.putOff(ticket, verdict.busySkus);
    this.counters.batchedOperations++;
    ticket.answer(verdict);
  }

  /** One miss is usually chance. After two, the operation waits for the SKUs that it missed. */
  private putOff(ticket: Ticket, busySkus: string[]): void {
    if (!ticket.lane) return;
    if (++ticket.misses === 1) return this.laneOf(ticket.lane.skus).add(ticket);
    ticket.busySkus = [...new Set([...ticket.busySkus, ...busySkus])].sort();
    this.laneOf(ticket.misses < MAX_MISSES ? ticket.busySkus : ticket.operation.skus).add(ticket);
  }
}
