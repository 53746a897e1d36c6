import { Inject, Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { CACHE_CONFIG, type CacheConfig } from '../options.js';
import { detached } from '../context.js';
import { BUCKET_COUNT } from '../tags.js';
import { CHECKSUM_MODULUS, type BucketVersion, type ClockStore } from './clock-store.js';
import type { Stamp, Stamped } from './stamp.js';

/**
 * The freshness window: how long after a poll was sent a read may rely on it. It is no option,
 * because all replicas must agree on it.
 */
export const FRESHNESS_MS = 100;
/** A checksum reads every bucket in use, so they come at most this fast: every 2 s with all. */
const CHECKSUM_BUCKETS_PER_MS = 32;

/**
 * Keeps every replica's cache right, through the database alone.
 *
 * 1. A write raises the versions of its tags in its own transaction, and commits.
 * 2. It waits for one freshness window, and only then answers.
 * 3. A read relies only on a poll that was sent less than one window ago.
 *
 * So a read that begins after step 2 relies on a poll that was sent after step 1.
 */
@Injectable()
export class CacheClock {
  /** The highest version that this replica has seen. It has seen every lower one too. */
  now: Stamp = { epoch: 0, version: 0 };
  private readonly store: ClockStore;
  private readonly versions = new Float64Array(BUCKET_COUNT);
  private bucketsInUse = 0;
  private checksum = 0;
  private checksumDueAt = 0;
  private lastPollSentAt = -Infinity;
  private polling?: Promise<void>;

  constructor(@Inject(CACHE_CONFIG) config: CacheConfig) {
    this.store = config.clock;
  }

  /** Until when a read may rely on the last poll, on `performance.now()`. */
  get freshUntil(): number {
    return this.lastPollSentAt + FRESHNESS_MS;
  }

  /** Whether a read may rely on the last poll. Reads poll ahead; an idle replica never polls. */
  isFresh(time: number): boolean {
    if (time > this.freshUntil) return false;
    this.pollAhead(time);
    return true;
  }

  /** In the second half of a window, starts the next poll, so that steady reads never wait for one. */
  pollAhead(time: number): void {
    const age = time - this.lastPollSentAt;
    if (age <= FRESHNESS_MS / 2 || age > FRESHNESS_MS || this.polling) return;
    // If this poll fails the window ends, and the next read polls and reports the error.
    this.poll().catch(() => undefined);
  }

  /** Learns of every write answered before now, and returns the version that a read must respect. */
  async sync(): Promise<number> {
    const time = performance.now();
    if (!this.isFresh(time)) await this.pollSince(time - FRESHNESS_MS);
    return this.now.version;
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
    if (stamp.epoch !== this.now.epoch || stamp.version > this.now.version) return false;
    if (stamp.version >= need) return true;
    for (const bucket of buckets) if (this.versions[bucket]! > stamp.version) return false;
    return true;
  }

  /** Of the last write to the bucket that this replica has seen. */
  versionOf(bucket: number): number {
    return this.versions[bucket]!;
  }

  /**
   * A hash of the buckets' versions. An entry in Redis carries it, because its stamp cannot tell
   * that the database was restored:
   *
   * 1. A backup is taken, with product 7 at version 10.
   * 2. Product 7 is changed at version 20, and cached with stamp 20.
   * 3. The backup is restored, and another product is changed at version 30.
   *
   * Product 7 is back at 10, below the stamp, so the entry looks current. Its digest was of 20.
   */
  digest(buckets: readonly number[]): string {
    return hash('sha1', buckets.map((bucket) => this.versions[bucket]).join(), 'base64url');
  }

  /** Returns once no replica can still be relying on a poll sent before now. */
  outlastPolls(): Promise<void> {
    // The extra tenth covers clocks that run at different rates.
    return sleep(FRESHNESS_MS * 1.1);
  }

  private async pollSince(time: number): Promise<void> {
    while (this.lastPollSentAt < time) await this.poll();
  }

  private poll(): Promise<void> {
    return (this.polling ??= detached(() =>
      this.readChanges().finally(() => (this.polling = undefined)),
    ));
  }

  private async readChanges(): Promise<void> {
    // The window starts when the poll is sent: a freeze may delay its answer for any time.
    const sentAt = performance.now();
    const withChecksum = sentAt >= this.checksumDueAt;
    const { checksumDueAt } = this;
    // A poll that fails may be a failover, so the one after it has a checksum.
    this.checksumDueAt = 0;
    const { changes, checksum } = await this.store.poll(this.now.version, withChecksum);
    this.apply(changes);
    if (withChecksum && checksum !== this.checksum) await this.startNewEpoch();
    const nextDueAt = sentAt + this.bucketsInUse / CHECKSUM_BUCKETS_PER_MS;
    this.checksumDueAt = withChecksum ? nextDueAt : checksumDueAt;
    this.lastPollSentAt = sentAt;
  }

  /** The database has lost writes that we saw: it was restored, or a lagging replica took over. */
  private async startNewEpoch(): Promise<void> {
    const { changes } = await this.store.poll(0, false);
    this.now = { epoch: this.now.epoch + 1, version: 0 };
    this.versions.fill(0);
    this.checksum = this.bucketsInUse = 0;
    this.apply(changes);
  }

  private apply(changes: BucketVersion[]): void {
    for (const { bucket, version } of changes) {
      const before = this.versions[bucket]!;
      if (before === 0) this.bucketsInUse++;
      this.checksum += (version % CHECKSUM_MODULUS) - (before % CHECKSUM_MODULUS);
      this.versions[bucket] = version;
      if (version > this.now.version) this.now = { epoch: this.now.epoch, version };
    }
  }
}
