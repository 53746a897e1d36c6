import type { Stamped } from '../clock/stamp.js';
import type { Payload } from '../payload.js';

/** A cached value. Its times are on `performance.now()`. */
export interface Entry extends Stamped {
  readonly payload: Payload;
  readonly basis?: string;
  /** From here on, a read also starts a refresh in the background. Never after `expiresAt`. */
  refreshAt: number;
  /** From here on, it serves only as a last good copy. Never after `validUntil`. */
  readonly expiresAt: number;
  /** From here on, it serves nobody. Infinity, unless its loader said otherwise. */
  readonly validUntil: number;
  failedRefreshes?: number;
}
