import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DatabaseClock } from '../../platform/database/database-clock.js';
import { FeedPoller } from '../feed-poller.js';
import { Deliverer } from './deliverer.js';
import { Leases } from './leases.js';
import { WebhookMonitor } from './webhook-monitor.js';
import { WebhookStore } from './webhook-store.js';
import type { Webhook } from './webhook.entity.js';

/** The longest pause between rounds. A round finds due retries, and leases that have run out. */
const PAUSE_MS = { withWebhooks: 1000, without: 5000 };

/**
 * In each round, reads the webhooks and starts a run for each that is behind and free. Runs do not
 * wait for each other, so a slow receiver holds up only itself. A new event starts a round at once.
 */
@Injectable()
export class Dispatcher implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly runs = new Map<number, Promise<void>>();
  private hasActiveWebhooks = false;
  private isStopped = false;
  private looping?: Promise<void>;
  private endPause?: () => void;

  constructor(
    private readonly store: WebhookStore,
    private readonly poller: FeedPoller,
    private readonly deliverer: Deliverer,
    private readonly leases: Leases,
    private readonly clock: DatabaseClock,
    private readonly monitor: WebhookMonitor,
  ) {}

  /** Starts a round now, or right after the one that is running. */
  wake(): void {
    this.endPause?.();
  }

  onApplicationBootstrap(): void {
    this.poller.onMove = () => {
      if (this.hasActiveWebhooks) this.wake();
    };
    this.looping = this.loop();
  }

  async onModuleDestroy(): Promise<void> {
    this.isStopped = true;
    this.wake();
    await this.looping;
    const running = Promise.all(this.runs.values());
    await this.deliverer.stop(running).catch((error: Error) => this.monitor.error(error));
  }

  private async loop(): Promise<void> {
    while (!this.isStopped) {
      // Made before the round, so that a wake-up during the round is not lost.
      const paused = new Promise<void>((resolve) => (this.endPause = resolve));
      await this.round().catch((error: Error) => this.monitor.error(error));
      const pauseMs = this.hasActiveWebhooks ? PAUSE_MS.withWebhooks : PAUSE_MS.without;
      const timer = setTimeout(() => this.wake(), pauseMs);
      await paused;
      clearTimeout(timer);
    }
  }

  private async round(): Promise<void> {
    // Leases and retries go by the estimate, which this keeps recent.
    await this.clock.now();
    const webhooks = await this.store.all();
    this.monitor.webhooks = webhooks;
    this.hasActiveWebhooks = webhooks.some(({ status }) => status === 'active');
    for (const webhook of webhooks) {
      // While the lease lasts, only we can deliver, so we must hear soon of other replicas' events.
      if (this.leases.isOurs(webhook)) this.poller.expectEvents();
      const isDue = this.deliverer.isBehind(webhook) && this.leases.mayDeliver(webhook);
      if (isDue && !this.runs.has(webhook.id)) this.runs.set(webhook.id, this.run(webhook));
    }
  }

  private async run(webhook: Webhook): Promise<void> {
    const { lastId } = this.poller;
    await this.deliverer.catchUp(webhook).catch((error: Error) => this.monitor.error(error));
    this.runs.delete(webhook.id);
    // The round for the newest event passed over this webhook, and the run may not have seen it.
    if (this.poller.lastId !== lastId) this.wake();
  }
}
