/** A caller, as a wait queue sees it. */
export interface Waiter {
  /** `process:arrivedAt:flags`, unique among all processes. */
  readonly id: string;
  /** In epoch microseconds. It orders the queue, and exclusion does not depend on it. */
  readonly arrivedAt: number;
  /** False for a caller that tries once, and so never joins a queue. */
  readonly waits: boolean;
  /** It wants several names, so it may keep its turn at one while it waits for another. */
  readonly severalNames?: boolean;
  /** It holds a lock already, perhaps that other one, so it does not yield to such a waiter. */
  readonly nested?: boolean;
}

export type Attempt =
  /** The value is a fencing token, or the permits that a counting semaphore has left. */
  | { granted: true; value: number }
  /** Says when the holder's lease ends, if that is known: an expiry sends no wake-up. */
  | { granted: false; retryInMs?: number };

/** What one caller can do in the store. Each step is atomic, and rejects if it gets no answer. */
export interface Acquisition {
  attempt(): Promise<Attempt>;
  /** Leaves the wait queue. Nobody waits for this, and the store reports a failure. */
  cancel(): void;
  /** Gives back what was granted and wakes the next waiter. False if it was no longer ours. */
  release(): Promise<boolean>;
}

export interface LeasedAcquisition extends Acquisition {
  /** Starts the lease afresh. False if it was no longer ours. */
  renew(): Promise<boolean>;
}

/** A request for leased permits. A read-write lock is one too: a reader takes one, a writer all. */
export interface PermitRequest {
  resource: string;
  permits: number;
  limit: number;
  /** After a holder of all permits, all waiting readers enter together. */
  readWrite: boolean;
}

export interface PermitAcquisition extends LeasedAcquisition {
  /** Gives back all permits but one. False if they were no longer ours. */
  downgrade(): Promise<boolean>;
}

export interface SemaphoreState {
  trySet(permits: number): Promise<boolean>;
  give(permits: number): Promise<number>;
  available(): Promise<number>;
  delete(): Promise<void>;
  take(permits: number, waiter: Waiter): Acquisition;
}

export interface LatchState {
  /** The round tells this setting of the latch from every other. */
  trySet(count: number, round: string): Promise<boolean>;
  countDown(): Promise<number>;
  /** Nothing, once the latch is open. */
  read(): Promise<{ count: number; round: string } | undefined>;
  delete(): Promise<void>;
  /** Granted once that round is over. */
  wait(round: string, waiter: Waiter): Acquisition;
}

/** The first lease of a mutex that a release has handed over. A frozen waiter costs this much. */
export const HAND_OVER_LEASE_MS = 1000;

export interface StoreListener {
  /** Begins the id of each of our waiters, so that a release knows which process to wake. */
  readonly processId: string;
  /** The waiter should try again. With a fencing token, the lock was handed over to it. */
  onWake: (waiterId: string, fence?: number) => void;
  /** The store may have lost its latest writes. */
  onFailover: () => void;
  onError: (error: Error) => void;
}

/** Where the state lives. Waiting, renewal and re-entry are written once, above it. */
export interface LockStore {
  /** Whether best-effort work is better off without a mutex for now. */
  readonly slow: boolean;
  /** Whether a release can grant the mutex to the next waiter, and not only wake it. */
  readonly handsOver: boolean;
  /** Resolves once the first connection has succeeded or failed. */
  open(): Promise<void>;
  close(): Promise<void>;
  mutex(names: string[], waiter: Waiter, leaseMs: number): LeasedAcquisition;
  permits(request: PermitRequest, waiter: Waiter, leaseMs: number): PermitAcquisition;
  semaphore(name: string): SemaphoreState;
  latch(name: string): LatchState;
}
