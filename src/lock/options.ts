import type { RedisConnectionOptions } from '../redis/index.js';

/** Without `redisUrl`, `sentinels`, `clusterNodes` or `redlockUrls`, locks stay in the process. */
export interface LockModuleOptions extends RedisConnectionOptions {
  /** An odd number of independent servers, a majority of which grants the mutex. */
  redlockUrls?: string[];
  /** Put before every key and channel. */
  keyPrefix?: string;
  /** The lease that the watchdog renews every third. Default 30,000. */
  watchdogMs?: number;
  /** Called before each acquisition that is not a re-entry. Throw to refuse it. */
  beforeAcquire?: () => void;
  /** Like `onAvailabilityChange`, for each further server of a quorum, which can spare some. */
  onMemberChange?: (host: string, available: boolean) => void;
}

export interface WaitOptions {
  /** How long to wait for others. 0 tries once; the default has no limit. */
  waitMs?: number;
  /** Cancels the wait: the call rejects with the signal's reason. */
  signal?: AbortSignal;
  /** False keeps the wait out of `counters()`: for a standby, which may wait for days. */
  counted?: boolean;
}

export interface LockOptions extends WaitOptions {
  /** A fixed lease, never renewed. */
  leaseMs?: number;
  /** A renewed lease of this length, in place of the module's. */
  watchdogMs?: number;
}

export interface PermitOptions extends LockOptions {
  /** How many permits there are. All callers must agree on it. */
  limit: number;
  /** How many to take, all at once. Default 1. */
  permits?: number;
}

export interface Hold {
  /** Aborts, with a `LockLostError`, once the hold can no longer be trusted. */
  readonly signal: AbortSignal;
  /** The fencing token: above that of every earlier hold, so storage can refuse a late writer. */
  readonly fence: number;
}

export interface WriteHold extends Hold {
  /** Turns the writer into a reader, with no moment at which another writer could enter. */
  readonly downgrade: () => Promise<void>;
}

export type Work<T, H = Hold> = (hold: H) => T | Promise<T>;

/** Totals since the start of the process. */
export interface LockCounters {
  /** Acquisitions, not counting re-entries. */
  acquired: number;
  /** Calls that had to wait, whatever came of it. */
  waited: number;
  /** The time that those calls waited. */
  waitMs: number;
  busy: number;
  unavailable: number;
  lost: number;
  /** Failures that no caller was told of, such as a renewal or a release that got no answer. */
  errors: number;
}
