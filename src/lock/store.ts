/** What the line needs to know of a caller. */
export interface Standing {
  /** A refusal puts the caller in line, to be woken at its turn. */
  readonly waits: boolean;
  /** It wants several names, so it may keep its turn at one while it waits for another. */
  readonly several?: boolean;
  /** It holds a lock already, perhaps that other one, so it does not yield to such a waiter. */
  readonly nested?: boolean;
}

/** A caller's place in line. */
export interface Ticket extends Standing {
  /** Unique among all processes. */
  readonly id: string;
  /** When the caller came, in epoch microseconds. It orders the line and guards nothing. */
  readonly since: number;
}

export type Answer =
  /** The value is a lease's fence, or the permits that a semaphore has left. */
  | { granted: true; value: number }
  /** Says when a lease in the way runs out, if that is known: nobody will announce it. */
  | { granted: false; retryInMs?: number };

/** One caller's dealings with the store. Each step is atomic, and rejects if there is no answer. */
export interface Claim {
  attempt(): Promise<Answer>;
  /** Leaves the line. It cannot fail, since a place that is not refreshed lapses. */
  withdraw(): void;
  /** Gives back what was granted and wakes the next in line. False if it was no longer ours. */
  release(): Promise<boolean>;
}

export interface LeasedClaim extends Claim {
  /** Starts the lease afresh. False if it was no longer ours. */
  extend(): Promise<boolean>;
}

/** Leased permits are shares of a pool. So are readers, of one unit, and writers, of all. */
export interface Share {
  pool: string;
  units: number;
  limit: number;
  /** A holder of all units is a writer, after whom all waiting readers enter together. */
  readersTogether: boolean;
}

export interface ShareClaim extends LeasedClaim {
  /** Gives back all units but one. False if they were no longer ours. */
  downgrade(): Promise<boolean>;
}

export interface SemaphoreState {
  trySet(permits: number): Promise<boolean>;
  give(permits: number): Promise<number>;
  available(): Promise<number>;
  delete(): Promise<void>;
  take(permits: number, ticket: Ticket): Claim;
}

export interface LatchState {
  /** The round tells this setting of the latch from every other. */
  trySet(count: number, round: string): Promise<boolean>;
  countDown(): Promise<number>;
  /** Nothing, once the latch is open. */
  read(): Promise<{ count: number; round: string } | undefined>;
  delete(): Promise<void>;
  /** Granted once that round is over. */
  pass(round: string, ticket: Ticket): Claim;
}

/** Tells the waiter with this ticket to try again. */
export type Wake = (ticketId: string) => void;

/** Where the state lives. Queueing, renewal and re-entry are written once, above it. */
export interface LockStore {
  /** Resolves once the first connection has succeeded or failed. */
  open(): Promise<void>;
  close(): Promise<void>;
  mutex(names: string[], ticket: Ticket, leaseMs: number): LeasedClaim;
  share(share: Share, ticket: Ticket, leaseMs: number): ShareClaim;
  semaphore(name: string): SemaphoreState;
  latch(name: string): LatchState;
}
