import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { performance } from 'node:perf_hooks';
import { detached } from '../platform/async.js';
import { DatabaseUnavailable } from '../platform/database/database-health.js';
import { Database } from '../platform/database/database.js';
import { ThrottledLog } from '../platform/throttled-log.js';
import { CacheDelay } from './cache-delay.js';
import { numberEvents } from './numbering.js';
import { readProgress, type Progress } from './store/feed.js';
import { Waiters } from './waiters.js';

/** The pause between polls. */
const PAUSE_MS = {
  /** An event was appended here, or numbered anywhere, in the last {@link ACTIVE_MS}. */
  active: 50,
  /** The least, while this process is busy. Fewer and larger passes leave more time to the sales. */
  busy: 200,
  /** Nothing is happening, but a reader waits. */
  awaited: 100,
  /** Short enough for the events of a command, or of a replica that died after its commit. */
  idle: 500,
};
const ACTIVE_MS = 1000;
/** The share of its time that the event loop of a busy process is at work. */
const BUSY_UTILIZATION = 0.4;
/** While the outbox has a backlog, the pause after a pass, as a share of the time that it took. */
const BACKLOG_PAUSE_SHARE = 0.5;
/** A replica that sees another one numbering leaves the work to it for this long. */
const LEAVE_TO_OTHER_MS = 350;

export interface FeedReport {
  lastId: number;
  numbered: number;
  failures: number;
  lagMs: number;
  waiters: number;
}

/**
 * Asks the database where the feed ends and whether the outbox has rows. It numbers those, and
 * wakes the waiters. Redis has no part in this, so the feed works the same without it.
 */
@Injectable()
export class FeedPoller implements OnApplicationBootstrap, OnModuleDestroy {
  /** Called when the feed's end has moved. */
  onMove?: () => void;
  private readonly cacheDelay = new CacheDelay();
  private readonly log = new ThrottledLog('Events');
  private progress?: Progress;
  private numbered = 0;
  private failures = 0;
  private activeUntil = 0;
  private leaveToOtherUntil = 0;
  private utilization = performance.eventLoopUtilization();
  private isStarted = false;
  private next?: { at: number; timer: NodeJS.Timeout };
  private running?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly waiters: Waiters,
    private readonly host: HttpAdapterHost,
  ) {}

  get lastId(): number {
    return this.progress?.lastId ?? 0;
  }

  get report(): FeedReport {
    const since = this.progress?.unnumberedSince;
    return {
      lastId: this.lastId,
      numbered: this.numbered,
      failures: this.failures,
      lagMs: since ? Math.max(0, Date.now() - since) : 0,
      waiters: this.waiters.count,
    };
  }

  /** Events are about to be committed. */
  expectEvents(): void {
    const now = performance.now();
    if (now >= this.activeUntil) this.pollWithin(PAUSE_MS.active);
    this.activeUntil = now + ACTIVE_MS;
  }

  /** A reader is about to wait. */
  expectWaiter(): void {
    if (performance.now() >= this.activeUntil) this.pollWithin(PAUSE_MS.awaited);
  }

  onApplicationBootstrap(): void {
    // A command has no server. It leaves its events to the replicas.
    this.isStarted = Boolean(this.host.httpAdapter);
    this.pollWithin(0);
  }

  async onModuleDestroy(): Promise<void> {
    this.isStarted = false;
    clearTimeout(this.next?.timer);
    this.next = undefined;
    await this.running;
  }

  private pollWithin(ms: number): void {
    const at = performance.now() + ms;
    if (!this.isStarted || this.running || (this.next && this.next.at <= at)) return;
    clearTimeout(this.next?.timer);
    const start = (): void => {
      this.next = undefined;
      this.running = this.run();
    };
    this.next = { at, timer: detached(() => setTimeout(start, ms)) };
  }

  private async run(): Promise<void> {
    const pauseMs = await this.poll().catch((err: Error) => {
      this.failures++;
      // An outage is logged once, by the database's own health check.
      if (!(err instanceof DatabaseUnavailable)) this.log.warn('Could not number events', { err });
      return PAUSE_MS.idle;
    });
    this.running = undefined;
    this.pollWithin(pauseMs);
  }

  /** Returns the pause before the next poll. */
  private async poll(): Promise<number> {
    const progress = await this.database.read(readProgress, { pool: 'checkout' });
    const now = performance.now();
    if (this.progress && progress.lastId !== this.progress.lastId) {
      this.activeUntil = now + ACTIVE_MS;
      this.leaveToOtherUntil = now + LEAVE_TO_OTHER_MS;
    }
    this.advance(progress);
    if (progress.unnumberedSince !== null && now >= this.leaveToOtherUntil) return this.number();
    if (now < this.activeUntil) return this.activePause();
    return this.waiters.count > 0 ? PAUSE_MS.awaited : PAUSE_MS.idle;
  }

  private activePause(): number {
    const { utilization } = performance.eventLoopUtilization(this.utilization);
    this.utilization = performance.eventLoopUtilization();
    return utilization >= BUSY_UTILIZATION ? PAUSE_MS.busy : PAUSE_MS.active;
  }

  private async number(): Promise<number> {
    const start = performance.now();
    const pass = await this.database.pipeline((tx) => numberEvents(tx, this.cacheDelay));
    const { lastId, events, hasMore, waitMs } = pass;
    const now = performance.now();
    this.numbered += events;
    this.activeUntil = now + ACTIVE_MS;
    const isDone = !hasMore && waitMs === undefined;
    this.advance({ lastId, unnumberedSince: isDone ? null : this.progress!.unnumberedSince });
    if (hasMore) return Math.min((now - start) * BACKLOG_PAUSE_SHARE, PAUSE_MS.busy);
    if (waitMs !== undefined) return Math.ceil(waitMs) + 1;
    return this.activePause();
  }

  private advance(progress: Progress): void {
    const hasMoved = progress.lastId !== this.progress?.lastId;
    this.progress = progress;
    if (hasMoved) this.onMove?.();
    this.waiters.notify(progress.lastId);
  }
}
