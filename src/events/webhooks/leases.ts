import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { DatabaseClock } from '../../platform/database/database-clock.js';
import { WebhookStore } from './webhook-store.js';
import type { Changes, Webhook } from './webhook.entity.js';

/** How long a dead or frozen replica holds up the webhooks that it was delivering. */
export const LEASE_MS = 5000;
/** However many webhooks are busy, they leave the rest of the pool to requests. */
const MAX_TRANSACTIONS = 2;

/**
 * Decides which replica delivers a webhook. The lease is in the webhook's row, so it needs no Redis.
 * It is taken when there is something to send, and runs out by itself: an idle webhook costs no write.
 *
 * A lease cannot stop a replica that does not know that it has lost it:
 *
 * 1. A sends event 1, and freezes.
 * 2. Its lease runs out. B takes it, delivers events 1 to 3, and stores the cursor 3.
 * 3. A thaws, reads the answer to event 1, and wants to store the cursor 1.
 *
 * So `record` checks, under the row's lock, that the deliverer and the cursor are still those that
 * the attempt began with. A stores nothing, and sends no more.
 */
@Injectable()
export class Leases {
  private readonly self = randomUUID();
  private readonly limit = pLimit(MAX_TRANSACTIONS);
  private hasTaken = false;

  constructor(
    private readonly store: WebhookStore,
    private readonly clock: DatabaseClock,
  ) {}

  isOurs({ deliverer, leaseUntil }: Webhook): boolean {
    return deliverer === this.self && leaseUntil > this.clock.estimate();
  }

  /** Whether this replica may make the webhook's next attempt now. */
  mayDeliver({ status, retryAt, deliverer, leaseUntil }: Webhook): boolean {
    const now = this.clock.estimate();
    const isFree = deliverer === this.self || leaseUntil <= now;
    return status === 'active' && isFree && (retryAt ?? 0) <= now;
  }

  /**
   * Takes the lease, to send the events that were read for `seen`. Returns the webhook as it is now,
   * or null if this replica may not deliver it or those are no longer its next events.
   */
  take(seen: Webhook): Promise<Webhook | null> {
    return this.change(seen.id, (stored) => {
      if (!this.mayDeliver(stored) || stored.cursor !== seen.cursor) return null;
      if (!haveSameTypes(stored, seen)) return null;
      const now = this.clock.estimate();
      // With enough of our lease left, the event need not wait for a write to reach the disk.
      if (stored.leaseUntil > now + LEASE_MS / 2) return {};
      this.hasTaken = true;
      return { deliverer: this.self, leaseUntil: now + LEASE_MS };
    });
  }

  /** Stores the changes and renews the lease. Returns null, and stores nothing, if it is too late. */
  record(held: Webhook, changesTo: (stored: Webhook) => Changes): Promise<Webhook | null> {
    return this.change(held.id, (stored) => {
      if (stored.deliverer !== this.self || stored.cursor !== held.cursor) return null;
      return { leaseUntil: this.clock.estimate() + LEASE_MS, ...changesTo(stored) };
    });
  }

  /** At shutdown, so that other replicas need not wait for the leases to run out. */
  async endAll(): Promise<void> {
    if (this.hasTaken) await this.store.endLeasesOf(this.self);
  }

  private change(id: number, decide: (stored: Webhook) => Changes | null): Promise<Webhook | null> {
    return this.limit(() => this.store.change(id, decide));
  }
}

export function haveSameTypes(one: Webhook, other: Webhook): boolean {
  return String(one.types) === String(other.types);
}
