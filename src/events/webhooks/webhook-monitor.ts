import { Injectable, Logger } from '@nestjs/common';
import { DatabaseClock } from '../../platform/database/database-clock.js';
import { DatabaseUnavailable } from '../../platform/database/database-health.js';
import { ThrottledLog } from '../../platform/throttled-log.js';
import type { Webhook } from './webhook.entity.js';
import { STATUSES, type Failure } from './webhook.schemas.js';

export interface WebhookTotals {
  byStatus: Record<string, number>;
  lagSeconds: number;
  delivered: number;
  failures: Record<string, number>;
}

/** Counts and logs what happens to deliveries. Of a URL it logs only the host: the rest may be secret. */
@Injectable()
export class WebhookMonitor {
  /** As the dispatcher last read them. */
  webhooks: Pick<Webhook, 'status' | 'pendingSince'>[] = [];
  delivered = 0;
  private readonly failures: Record<string, number> = {};
  private readonly logger = new Logger('Webhooks');
  private readonly log = new ThrottledLog('Webhooks');

  constructor(private readonly clock: DatabaseClock) {}

  get totals(): WebhookTotals {
    const now = this.clock.estimate();
    const having = (status: string): typeof this.webhooks =>
      this.webhooks.filter((webhook) => webhook.status === status);
    const lagsMs = having('active').map(({ pendingSince }) => now - (pendingSince ?? now));
    return {
      byStatus: Object.fromEntries(STATUSES.map((status) => [status, having(status).length])),
      lagSeconds: Math.max(0, ...lagsMs) / 1000,
      delivered: this.delivered,
      failures: { ...this.failures },
    };
  }

  attemptFailed(webhook: Webhook, { reason, detail }: Failure): void {
    this.count(reason);
    this.log.warn('A webhook delivery failed', { ...identify(webhook), reason, detail });
  }

  stopped(webhook: Webhook): void {
    const { status, lastFailure } = webhook;
    const fields = { ...identify(webhook), status, detail: lastFailure?.detail };
    this.logger.warn('A webhook has stopped, and waits to be resumed', fields);
  }

  /** Another replica has taken over, or a request has moved or deleted the webhook. */
  superseded(webhook: Webhook): void {
    this.count('superseded');
    this.log.warn('Dropped the outcome of a superseded delivery', identify(webhook));
  }

  /** For a failure on our side, such as a busy database. The dispatcher's next round tries again. */
  error(err: Error): void {
    this.count('internal');
    // DatabaseHealth has logged this, once for the whole outage.
    if (err instanceof DatabaseUnavailable) return;
    this.log.warn('Could not read or store the progress of a webhook', { err });
  }

  private count(reason: string): void {
    this.failures[reason] = (this.failures[reason] ?? 0) + 1;
  }
}

function identify({ id, url }: Webhook): object {
  return { webhookId: id, host: new URL(url).host };
}
