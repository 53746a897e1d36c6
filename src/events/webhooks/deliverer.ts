import { Inject, Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { DatabaseClock } from '../../platform/database/database-clock.js';
import { CursorExpired, idOfCursor } from '../cursor.js';
import { EventFeed, type FeedEntry } from '../event-feed.js';
import { isAllowed, whyRefused } from './allowed-hosts.js';
import { haveSameTypes, LEASE_MS, Leases } from './leases.js';
import { post, type Outcome } from './post.js';
import { afterFailure, NOT_FAILING } from './retries.js';
import { inUse, signedHeaders } from './signature.js';
import { WebhookMonitor } from './webhook-monitor.js';
import type { Webhook } from './webhook.entity.js';
import type { Failure } from './webhook.schemas.js';

const PAGE_SIZE = 100;
const RENEW_EVERY_MS = LEASE_MS / 5;
/** What a request in flight is given at shutdown. After that, another replica repeats it. */
const STOP_GRACE_MS = 2000;

const EXPIRED = {
  pruned: 'Its next event was older than EVENT_RETENTION_DAYS, and has been deleted.',
  restored: 'Its cursor is from a history that a restore has undone.',
};

/**
 * Sends a webhook's events one at a time, and stores its cursor after each. So the only event that
 * a crash repeats is the one in flight. No database connection is held while a receiver answers.
 */
@Injectable()
export class Deliverer {
  private isStopping = false;
  private readonly inFlight = new Set<AbortController>();

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly feed: EventFeed,
    private readonly leases: Leases,
    private readonly clock: DatabaseClock,
    private readonly monitor: WebhookMonitor,
  ) {}

  /** Returns when the webhook has caught up, has failed, or is no longer this replica's. */
  async catchUp(seen: Webhook): Promise<void> {
    let webhook: Webhook | null = seen;
    try {
      while (webhook && this.isBehind(webhook) && !this.isStopping) {
        webhook = await this.deliverPage(webhook);
      }
    } catch (error) {
      if (!(error instanceof CursorExpired)) throw error;
      const held = await this.leases.take(webhook!);
      if (held)
        await this.recordFailure(held, { reason: 'cursor_expired', detail: EXPIRED[error.reason] });
    }
  }

  /** A cursor beyond the feed's end counts too: reading from it shows that it has expired. */
  isBehind({ cursor }: Webhook): boolean {
    return idOfCursor(cursor) !== this.feed.lastId;
  }

  /** Starts no more requests, and waits for `running`. */
  async stop(running: Promise<unknown>): Promise<void> {
    this.isStopping = true;
    await Promise.race([running, sleep(STOP_GRACE_MS, undefined, { ref: false })]);
    for (const request of this.inFlight) request.abort();
    await running;
    await this.leases.endAll();
  }

  /** Returns the webhook with its new cursor, or null if it is not to go on now. */
  private async deliverPage(seen: Webhook): Promise<Webhook | null> {
    const { lastId } = this.feed;
    const types = seen.types ?? undefined;
    const { entries, cursor } = await this.feed.read({
      after: seen.cursor,
      types,
      limit: PAGE_SIZE,
    });
    if (cursor === seen.cursor) return null;
    // Passing over events of other types is stored once a lease, and not once a sale.
    const isAtEnd = entries.length === 0 && idOfCursor(cursor) >= lastId;
    if (isAtEnd && this.leases.isOurs(seen)) return null;

    let held = await this.leases.take(seen);
    if (held && entries.length === 0) {
      return this.leases.record(held, () => ({ ...NOT_FAILING, cursor, pendingSince: null }));
    }
    for (const [at, entry] of entries.entries()) {
      if (!held || !this.leases.mayDeliver(held) || this.isStopping) return null;
      // The rest of the page was read for the earlier types.
      if (!haveSameTypes(held, seen)) break;
      held = await this.deliver(held, entry, entries[at + 1]);
    }
    return held;
  }

  private async deliver(
    held: Webhook,
    entry: FeedEntry,
    next?: FeedEntry,
  ): Promise<Webhook | null> {
    const outcome = await this.sendUnderLease(held, entry);
    if (!outcome) return null;
    if (outcome.failure) {
      await this.recordFailure(held, outcome.failure, entry, outcome.retryAfter);
      return null;
    }
    this.monitor.delivered++;
    const moved = await this.leases.record(held, () => ({
      ...NOT_FAILING,
      cursor: entry.cursor,
      pendingSince: timeOf(next),
      lastDeliveredAt: this.clock.estimate(),
    }));
    if (!moved) this.monitor.superseded(held);
    return moved;
  }

  /** Renews the lease while the receiver takes its time. Null if we broke the request off. */
  private async sendUnderLease(held: Webhook, entry: FeedEntry): Promise<Outcome | null> {
    const request = new AbortController();
    const renew = async (): Promise<void> => {
      try {
        const renewed = await this.leases.record(held, () => ({ pendingSince: timeOf(entry) }));
        if (!renewed && this.inFlight.has(request)) {
          this.monitor.superseded(held);
          request.abort();
        }
      } catch (error) {
        this.monitor.error(error as Error);
      }
      if (this.inFlight.has(request)) timer.refresh();
    };
    const timer = setTimeout(() => void renew(), RENEW_EVERY_MS);
    this.inFlight.add(request);
    try {
      const outcome = await this.send(held, entry, request.signal);
      return request.signal.aborted ? null : outcome;
    } finally {
      this.inFlight.delete(request);
      clearTimeout(timer);
    }
  }

  private async send(webhook: Webhook, entry: FeedEntry, signal: AbortSignal): Promise<Outcome> {
    const url = new URL(webhook.url);
    // The list may have changed since the URL was saved.
    if (!isAllowed(url, this.settings.WEBHOOK_HOSTS)) {
      return { failure: { reason: 'host_not_allowed', detail: whyRefused(url) } };
    }
    // Receivers drop an id that they have seen. A restore can reuse an event's id, but not its cursor.
    const id = `msg_${webhook.id}_${entry.cursor}`;
    const headers = signedHeaders(id, entry.json, inUse(webhook.secrets, this.clock.estimate()));
    const timeoutMs = this.settings.WEBHOOK_TIMEOUT_MS;
    return post({ url, headers, body: entry.json, timeoutMs, signal });
  }

  private async recordFailure(
    held: Webhook,
    failure: Failure,
    entry?: FeedEntry,
    retryAfter?: string,
  ): Promise<void> {
    this.monitor.attemptFailed(held, failure);
    const failed = await this.leases.record(held, (stored) => {
      // A 410 from the old URL must not disable the new one.
      if (stored.url !== held.url || stored.status !== 'active') return {};
      const changes = afterFailure(stored, failure, this.clock.estimate(), retryAfter);
      // Any replica may make the next attempt.
      return { ...changes, pendingSince: timeOf(entry), leaseUntil: 0 };
    });
    if (failed && failed.status !== 'active') this.monitor.stopped(failed);
  }
}

function timeOf(entry?: FeedEntry): number | null {
  return entry ? Date.parse((JSON.parse(entry.json) as { createdAt: string }).createdAt) : null;
}
