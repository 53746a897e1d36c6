import type { Changes, Webhook } from './webhook.entity.js';
import type { Failure } from './webhook.schemas.js';

const FIRST_DELAY_MS = 1000;
const MAX_DELAY_MS = 3_600_000;
const PAUSE_AFTER_MS = 3 * 86_400_000;
/** The share of a delay that may be cut off at random, so that retries do not come together. */
const JITTER = 0.2;

/** The next event is tried at once, and has three days of its own. */
export const NOT_FAILING = { failedAttempts: 0, failingSince: null, retryAt: null } as const;

/** What a failed attempt makes of a webhook. Its cursor stays where it is. */
export function afterFailure(
  webhook: Pick<Webhook, 'failedAttempts' | 'failingSince'>,
  failure: Failure,
  now: number,
  retryAfter?: string,
): Changes {
  const failingSince = webhook.failingSince ?? now;
  const failed = {
    failedAttempts: webhook.failedAttempts + 1,
    failingSince,
    lastFailure: { ...failure, at: now },
    retryAt: null,
  };
  if (failure.reason === 'cursor_expired') return { ...failed, status: 'expired' };
  if (failure.status === 410) return { ...failed, status: 'disabled' };
  if (now - failingSince >= PAUSE_AFTER_MS) return { ...failed, status: 'paused' };

  const backoffMs = Math.min(FIRST_DELAY_MS * 2 ** webhook.failedAttempts, MAX_DELAY_MS);
  const askedMs = Math.min(delayAskedFor(retryAfter, now), MAX_DELAY_MS);
  const delayMs = Math.max(backoffMs * (1 - JITTER * Math.random()), askedMs);
  return { ...failed, retryAt: now + Math.round(delayMs) };
}

/** `Retry-After` is a number of seconds or a date. Anything else asks for no delay. */
function delayAskedFor(retryAfter: string = '', now: number): number {
  if (/^\d+$/.test(retryAfter)) return Number(retryAfter) * 1000;
  return Date.parse(retryAfter) - now || 0;
}
