import { Logger } from '@nestjs/common';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { TableWatch } from '../../cache/index.js';
import { detached } from '../../platform/async.js';
import type { UpdateFailures } from './failures.js';
import { PRODUCTS_PER_READ, type IndexWriter } from './index-writer.js';

const RETRY_MS = 250;
/** A refresh pauses this many times as long as it works. */
const REFRESH_PAUSE_FACTOR = 4;
const BEFORE_ALL_IDS = -1;

/**
 * Reads every product again, a batch at a time, into the index that is in use. So it takes no second
 * index's memory, and single writes are applied between its batches.
 *
 * It goes round the ids in a circle. If it is asked for again meanwhile, it goes on for one whole
 * lap from where it is, so that repeated invalidations cannot keep it from the last ids.
 */
export class Rebuild {
  /** Whether every product has been read at least once. */
  isBuilt = false;
  /** When the index was found to be out of date as a whole. Not set during a mere refresh. */
  neededSince?: number;
  /** When the last one to finish began. */
  lastStartedAt = Infinity;
  finished = 0;
  running?: Promise<void>;
  private at = { lap: 0, id: BEFORE_ALL_IDS };
  private end = this.at;
  private isStopped = false;

  constructor(
    private readonly watch: TableWatch,
    private readonly writer: IndexWriter,
    private readonly failures: UpdateFailures,
  ) {}

  /** Call it in the writer's turn, so that no batch has been read and not yet passed. */
  start(kind: 'needed' | 'refresh'): void {
    if (kind === 'needed') this.neededSince ??= performance.now();
    this.end = { lap: this.at.lap + 1, id: this.at.id };
    this.running ??= detached(() => this.run());
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.running;
  }

  private async run(): Promise<void> {
    const startedAt = performance.now();
    while (!this.isStopped) {
      const batchAt = performance.now();
      try {
        if (await this.writer.inTurn(() => this.advance(startedAt))) return;
      } catch (error) {
        this.failures.record(error);
        await sleep(RETRY_MS);
      }
      const pauseMs = Math.min(REFRESH_PAUSE_FACTOR * (performance.now() - batchAt), RETRY_MS);
      await (this.neededSince === undefined ? sleep(pauseMs) : nextTurn());
    }
  }

  /** Reads one batch. Returns whether the rebuild is finished. */
  private async advance(startedAt: number): Promise<boolean> {
    const ids = this.writer.isOff ? [] : this.watch.idsAfter(this.at.id, PRODUCTS_PER_READ);
    await this.writer.reload(ids);
    const { lap } = this.at;
    this.at = ids.length > 0 ? { lap, id: ids.at(-1)! } : { lap: lap + 1, id: BEFORE_ALL_IDS };
    this.isBuilt = this.at.lap > 0;
    if ((this.at.lap - this.end.lap || this.at.id - this.end.id) < 0) return false;

    const ms = Math.round(performance.now() - startedAt);
    new Logger('Search').debug('Built the index', { products: this.writer.index.size, ms });
    this.neededSince = this.running = undefined;
    this.lastStartedAt = startedAt;
    this.finished++;
    return true;
  }
}
