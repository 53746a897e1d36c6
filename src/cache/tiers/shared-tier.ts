import type { Payload } from '../payload.js';

export interface SharedEntry {
  payload: Payload;
  stamp: number;
  /** The whole life that the entry was given. */
  ttlMs: number;
  /** On `performance.now()`, and never later than the shared copy's own expiry. */
  expiresAt: number;
}

/** Where replicas leave loaded entries for each other. It never fails: trouble is a miss. */
export abstract class SharedTier {
  abstract get(key: string): Promise<SharedEntry | undefined>;
  abstract set(key: string, entry: SharedEntry): Promise<void>;
}

export const NOTHING_SHARED: SharedTier = {
  get: () => Promise.resolve(undefined),
  set: () => Promise.resolve(),
};
