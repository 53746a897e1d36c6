import type { CachePolicy } from '../cache-policy.js';
import type { CacheConfig } from '../options.js';
import type { Entry } from '../tiers/entry.js';

/** The last part of an entry's life, in which a read refreshes it. */
const REFRESH_SHARE = 0.2;
const FIRST_BACKOFF_MS = 1000;
const MAX_BACKOFF_MS = 60_000;

/** The times of an entry that was loaded just now. */
export function lifetimeOf(
  policy: CachePolicy,
  config: CacheConfig,
  { isNull, validUntil }: { isNull: boolean; validUntil: number },
): Pick<Entry, 'refreshAt' | 'expiresAt' | 'validUntil'> {
  const setting = isNull ? 'nullTtlSeconds' : 'ttlSeconds';
  // Shortened at random, so that entries loaded together do not expire together.
  const jitter = (Math.random() * config.jitterPercent) / 100;
  const ttlMs = (policy[setting] ?? config[setting]) * 1000 * (1 - jitter);
  const expiresAt = performance.now() + ttlMs;
  // A refresh before `validUntil` would only load a value that ends at the same moment.
  if (validUntil <= expiresAt) return { refreshAt: validUntil, expiresAt: validUntil, validUntil };
  return { refreshAt: expiresAt - ttlMs * REFRESH_SHARE, expiresAt, validUntil };
}

/** Puts off the next refresh, twice as long after each failure. */
export function backOff(entry: Entry): void {
  const failures = entry.failedRefreshes ?? 0;
  const waitMs = Math.min(FIRST_BACKOFF_MS * 2 ** failures, MAX_BACKOFF_MS);
  entry.failedRefreshes = failures + 1;
  entry.refreshAt = Math.min(performance.now() + waitMs, entry.expiresAt);
}
