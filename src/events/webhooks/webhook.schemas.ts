import { z } from 'zod';
import { id, text } from '../../platform/schemas.js';
import { eventType } from '../event.js';

const DAY_SECONDS = 86_400;
const time = z.iso.datetime();

const status = z
  .enum(['active', 'paused', 'disabled', 'expired'])
  .describe(
    '`paused`: by you, or after three days of failures. `disabled`: the receiver answered 410. ' +
      '`expired`: the feed no longer has its next event.',
  );
export type Status = z.output<typeof status>;
export const STATUSES = status.options;

const failure = z.object({
  reason: z.enum(['status', 'timeout', 'connection', 'host_not_allowed', 'cursor_expired']),
  status: z.int().optional().describe("The receiver's HTTP status"),
  detail: z.string(),
});
export type Failure = z.output<typeof failure>;

const view = z.object({
  id,
  url: z.string(),
  types: z.array(eventType).nullable().describe('Null for every type'),
  status,
  createdAt: time,
  cursor: z.string().describe('`GET /events?after=` this lists what is still to be delivered'),
  lag: z
    .object({
      events: z.int().describe('Still to be delivered, counted up to 10,000'),
      seconds: z.number().describe('The age of the oldest of them'),
    })
    .nullable()
    .describe('Null if the cursor has expired'),
  lastDeliveredAt: time.nullable(),
  failedAttempts: z.int().describe('Of the next event'),
  nextAttemptAt: time.nullable().describe('Set after a failure'),
  lastFailure: failure.extend({ at: time }).nullable().describe('Kept after a later success'),
});
export const webhookSchema = view.meta({ id: 'Webhook' });
export type WebhookView = z.output<typeof view>;

export const webhookWithSecretSchema = view.extend({
  secret: z.string().describe('Verifies deliveries. It is not shown again.'),
});
export type WebhookWithSecret = z.output<typeof webhookWithSecretSchema>;

function isHttpUrl(value: string): boolean {
  try {
    const url = new URL(value);
    // Node decodes these for the Authorization header, and throws if it cannot.
    decodeURIComponent(`${url.username}:${url.password}`);
    return /^https?:\/\/\S+$/i.test(value);
  } catch {
    return false;
  }
}

export const newWebhookSchema = z.strictObject({
  url: text(2048)
    .refine(isHttpUrl, 'must be an http:// or https:// URL, with special characters encoded')
    .describe('Its host must be named in `WEBHOOK_HOSTS`'),
  types: z
    .array(eventType)
    .min(1, 'must name a type, or be null for every type')
    .max(100)
    .nullish(),
});
export type NewWebhook = z.output<typeof newWebhookSchema>;

const ignored = z.unknown().meta({ readOnly: true });

/** Takes every field of the answer, so that a webhook can be sent back as it was read. */
export const webhookChangesSchema = z
  .strictObject({
    ...Object.fromEntries(Object.keys(view.shape).map((field) => [field, ignored])),
    ...newWebhookSchema.shape,
    status: status.describe('`paused` stops it, and `active` resumes it where it stopped'),
    after: text(255)
      .min(1)
      .describe('Moves it to a cursor of the feed, to `now`, or to the `oldest` event kept'),
  })
  .partial();
export type WebhookChanges = z.output<typeof webhookChangesSchema>;

export const rotationSchema = z
  .strictObject({
    overlapSeconds: z
      .int()
      .min(0)
      .max(7 * DAY_SECONDS)
      .default(DAY_SECONDS)
      .describe('For how long deliveries are signed with the earlier secrets too'),
  })
  .prefault({});
export type Rotation = z.output<typeof rotationSchema>;
