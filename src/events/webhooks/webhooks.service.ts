import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { DatabaseClock } from '../../platform/database/database-clock.js';
import { readCursor, toPage, type Page, type PageQuery } from '../../platform/pagination.js';
import { Problem } from '../../platform/problem.js';
import { id as idSchema } from '../../platform/schemas.js';
import { CursorExpired } from '../cursor.js';
import { EventFeed } from '../event-feed.js';
import { isAllowed, whyRefused } from './allowed-hosts.js';
import { Dispatcher } from './dispatcher.js';
import { NOT_FAILING } from './retries.js';
import { newSecret, rotate } from './signature.js';
import { WebhookStore } from './webhook-store.js';
import type { Changes, Webhook } from './webhook.entity.js';
import type { NewWebhook, Status, WebhookChanges } from './webhook.schemas.js';
import type { WebhookView, WebhookWithSecret } from './webhook.schemas.js';

@Injectable()
export class WebhooksService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly store: WebhookStore,
    private readonly feed: EventFeed,
    private readonly clock: DatabaseClock,
    private readonly dispatcher: Dispatcher,
  ) {}

  async page({ limit, cursor }: PageQuery): Promise<Page<WebhookView>> {
    const afterId = readCursor(cursor, idSchema) ?? 0;
    const rest = (await this.store.all()).filter(({ id }) => id > afterId);
    const { items, nextCursor } = toPage(rest, limit, ({ id }) => id);
    const views: WebhookView[] = [];
    for (const webhook of items) views.push(await this.view(webhook));
    return { items: views, nextCursor };
  }

  async findOne(id: number): Promise<WebhookView> {
    return this.view(found(await this.store.find(id), id));
  }

  async create({ url, types = null }: NewWebhook): Promise<WebhookWithSecret> {
    this.assertAllowed(url);
    const webhook = await this.store.insert({
      ...NOT_FAILING,
      url,
      types,
      secrets: [newSecret()],
      status: 'active',
      createdAt: await this.clock.now(),
      cursor: await this.feed.end(),
      pendingSince: null,
      lastDeliveredAt: null,
      lastFailure: null,
      deliverer: null,
      leaseUntil: 0,
    });
    this.dispatcher.wake();
    // No query may fail now: the caller would never learn the secret.
    return withSecret(this.toView(webhook, { events: 0, seconds: 0 }), webhook);
  }

  async update(id: number, { url, types, status, after }: WebhookChanges): Promise<WebhookView> {
    const cursor = after === undefined ? undefined : await this.cursorFor(after);
    const shown = await this.findOne(id);
    if (status !== shown.status) assertCanBecome(status);
    if (status === 'active' && !shown.lag && !cursor) {
      const detail =
        'The feed no longer has the next event of this webhook. ' +
        'Bring the receiver up to date, and send "after" too: "now", "oldest" or a cursor.';
      throw new Problem(409, 'cursor_expired', detail);
    }

    const webhook = await this.store.change(id, (stored) => {
      const changes: Changes = {};
      if (types !== undefined) changes.types = types;
      if (url !== undefined && url !== stored.url) {
        this.assertAllowed(url);
        Object.assign(changes, NOT_FAILING, { url });
      }
      if (cursor) {
        Object.assign(changes, NOT_FAILING, { cursor, pendingSince: null });
        if (stored.status === 'expired') changes.status = 'active';
      }
      if (status === 'active' || status === 'paused')
        Object.assign(changes, NOT_FAILING, { status });
      return changes;
    });
    this.dispatcher.wake();
    return this.view(found(webhook, id));
  }

  async rotateSecret(id: number, overlapSeconds: number): Promise<WebhookWithSecret> {
    const view = await this.findOne(id);
    const now = await this.clock.now();
    const webhook = await this.store.change(id, ({ secrets }) => ({
      secrets: rotate(secrets, now, overlapSeconds * 1000),
    }));
    return withSecret(view, found(webhook, id));
  }

  async remove(id: number): Promise<void> {
    if (!(await this.store.remove(id))) throw Problem.notFound('webhook', id);
    this.dispatcher.wake();
  }

  private assertAllowed(text: string): void {
    const url = new URL(text);
    if (isAllowed(url, this.settings.WEBHOOK_HOSTS)) return;
    throw new Problem(422, 'host_not_allowed', whyRefused(url));
  }

  private async cursorFor(after: string): Promise<string> {
    if (after === 'now') return this.feed.end();
    if (after === 'oldest') return this.feed.start();
    // The feed refuses a cursor that is malformed or has expired.
    await this.feed.read({ after, limit: 1 });
    return after;
  }

  private async view(webhook: Webhook): Promise<WebhookView> {
    try {
      const { events, oldestAt } = await this.feed.lag(webhook.cursor, webhook.types ?? undefined);
      const lagMs = oldestAt === null ? 0 : Math.max(0, (await this.clock.now()) - oldestAt);
      return this.toView(webhook, { events, seconds: lagMs / 1000 });
    } catch (error) {
      if (!(error instanceof CursorExpired)) throw error;
      // No deliverer reads for a paused webhook, so the row may not say so.
      return this.toView({ ...webhook, status: 'expired' }, null);
    }
  }

  private toView(webhook: Webhook, lag: WebhookView['lag']): WebhookView {
    const { id, url, types, status, cursor, failedAttempts, lastFailure } = webhook;
    return {
      id,
      url,
      types,
      status,
      createdAt: iso(webhook.createdAt),
      cursor,
      lag,
      lastDeliveredAt: webhook.lastDeliveredAt === null ? null : iso(webhook.lastDeliveredAt),
      failedAttempts,
      nextAttemptAt: webhook.retryAt === null ? null : iso(webhook.retryAt),
      lastFailure: lastFailure && { ...lastFailure, at: iso(lastFailure.at) },
    };
  }
}

const iso = (time: number): string => new Date(time).toISOString();

function withSecret(view: WebhookView, { secrets }: Webhook): WebhookWithSecret {
  return { ...view, secret: secrets[0]!.value };
}

function found(webhook: Webhook | null, id: number): Webhook {
  if (!webhook) throw Problem.notFound('webhook', id);
  return webhook;
}

function assertCanBecome(status?: Status): void {
  if (status === 'disabled' || status === 'expired') {
    throw Problem.invalid('status', 'can be changed only to active or paused');
  }
}
