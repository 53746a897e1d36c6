import { Injectable } from '@nestjs/common';
import { detached } from '../async.js';
import { DatabaseHealth } from './database-health.js';
import { Dialect } from './dialect.js';

/** The longest that a step of the database's clock goes unseen. Reads ask again at half of it. */
const MAX_AGE_MS = 2000;
/** How much faster than ours the database's clock may run: twice what ntpd may slew one by. */
const DRIFT = 0.001;

/**
 * The database's time without a statement: one reading of it, carried on by the monotonic clock.
 * This replica's wall clock plays no part.
 *
 * It is never behind. The server read its clock at some moment after the question was sent, and
 * we take it to be that very moment. So it is ahead by at most the question's way there.
 */
@Injectable()
export class DatabaseClock {
  /** The database's time was at most `time` when `performance.now()` was `at`. */
  private reading = { time: Infinity, at: 0 };
  private askedAt = -Infinity;
  private asking?: Promise<void>;

  constructor(
    private readonly dialect: Dialect,
    private readonly health: DatabaseHealth,
  ) {}

  /** In epoch milliseconds, or undefined if the last reading is too old. Then call {@link now}. */
  peek(): number | undefined {
    const age = performance.now() - this.askedAt;
    if (age > MAX_AGE_MS) return undefined;
    // If this fails the reading grows old, and the next caller asks and gets the error.
    if (age > MAX_AGE_MS / 2 && !this.asking) this.ask().catch(() => undefined);
    return this.estimate();
  }

  async now(): Promise<number> {
    while (this.peek() === undefined) await this.ask();
    return this.estimate();
  }

  /** From the last reading, however old. Infinity before the first. */
  estimate(): number {
    return Math.floor(this.boundAt(performance.now()));
  }

  private boundAt(at: number): number {
    return this.reading.time + (at - this.reading.at) * (1 + DRIFT);
  }

  private ask(): Promise<void> {
    return (this.asking ??= detached(() => this.read().finally(() => (this.asking = undefined))));
  }

  private async read(): Promise<void> {
    const at = performance.now();
    const [row] = await this.health.probe<{ now: number }>(`SELECT ${this.dialect.nowMs} AS now`);
    // The server drops the fraction of a millisecond.
    const time = row!.now + 1;
    // A question that was delayed gives a worse bound than the one that we have.
    const isCloser = time < this.boundAt(at);
    const wasSetForward = row!.now > this.boundAt(performance.now());
    if (isCloser || wasSetForward) this.reading = { time, at };
    this.askedAt = at;
  }
}
