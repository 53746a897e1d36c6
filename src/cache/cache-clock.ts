import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EntityManager } from 'typeorm';
import { detached } from '../platform/async.js';
import { DatabaseHealth } from '../platform/database/database-health.js';
import { BUCKET_COUNT, bucketsWritten, type Tag } from './tags.js';

/** How long one poll vouches for the cache. Not a setting: all replicas must agree on it. */
const LEASE_MS = 100;

/** Something loaded when the clock stood at `stamp`, and void once one of its buckets passes that. */
export interface Stamped {
  readonly stamp: number;
  readonly buckets: readonly number[];
}

/**
 * Keeps every replica's cache right, through the database alone.
 *
 * A write moves its tags' versions inside its own transaction, then waits out one lease before it
 * answers. A read trusts the cache only on a poll sent less than one lease ago. So any read that
 * begins after a write was answered has seen that write's versions, whatever became of Redis.
 */
@Injectable()
export class CacheClock {
  /** The highest version that this replica has seen. It has seen every lower one too. */
  seen = 0;
  private readonly versions = new Float64Array(BUCKET_COUNT);
  private lastPollSentAt = -Infinity;
  private polling?: Promise<void>;

  constructor(private readonly database: DatabaseHealth) {}

  /** Whether a read may rely on what is known. Reads keep it so; an idle replica never polls. */
  isFresh(now: number): boolean {
    const age = now - this.lastPollSentAt;
    if (age > LEASE_MS / 2 && !this.polling && this.database.available) {
      this.poll().catch(() => undefined); // The read that needs this poll will meet the error.
    }
    return age <= LEASE_MS;
  }

  /** Learns of every write answered before now, and returns the version that a read must respect. */
  async sync(): Promise<number> {
    const now = performance.now();
    if (!this.isFresh(now)) await this.pollSince(now - LEASE_MS);
    return this.seen;
  }

  /** Learns of every write committed before now, answered or not. */
  catchUp(): Promise<void> {
    return this.pollSince(performance.now());
  }

  /**
   * Whether an entry may answer a read that began at version `need`. Changes after that are
   * concurrent with the read; ignoring them is what lets it finish under a stream of writes.
   */
  accepts({ stamp, buckets }: Stamped, need: number): boolean {
    // A stamp that this database never issued belongs to another one, or to a lost future.
    if (stamp > this.seen) return false;
    return stamp >= need || buckets.every((bucket) => this.versions[bucket]! <= stamp);
  }

  /** Must come last in its transaction: the clock's row lock makes version order commit order. */
  async advance(tx: EntityManager, tags: Iterable<Tag>): Promise<void> {
    const buckets = bucketsWritten(tags);
    if (buckets.length === 0) return;
    // Following the wall clock keeps versions rising even after a restore from a backup.
    const now = Date.now() * 1000;
    await tx.query('UPDATE cache_clock SET v = CASE WHEN v < ? THEN ? ELSE v + 1 END', [now, now]);
    const [{ v }] = await tx.query<[{ v: number }]>('SELECT v FROM cache_clock');
    await tx.query(
      `REPLACE INTO cache_tag (bucket, v) VALUES ${buckets.map(() => '(?, ?)').join()}`,
      buckets.flatMap((bucket) => [bucket, v]),
    );
  }

  /** Returns once no replica can still be relying on a poll sent before now. */
  outlastLeases(): Promise<void> {
    // The extra tenth covers clocks that run at different rates.
    return sleep(LEASE_MS * 1.1);
  }

  private async pollSince(moment: number): Promise<void> {
    while (this.lastPollSentAt < moment) await this.poll();
  }

  private poll(): Promise<void> {
    return (this.polling ??= detached(() =>
      this.readChanges().finally(() => (this.polling = undefined)),
    ));
  }

  private async readChanges(): Promise<void> {
    // The lease counts from the question, not the answer, which a freeze may delay for any time.
    const sentAt = performance.now();
    const changes = await this.database.probe<{ bucket: number; v: number }>(
      'SELECT bucket, v FROM cache_tag WHERE v > ?',
      [this.seen],
    );
    for (const { bucket, v } of changes) {
      this.versions[bucket] = v;
      this.seen = Math.max(this.seen, v);
    }
    this.lastPollSentAt = sentAt;
  }
}
