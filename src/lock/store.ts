/** A caller's place in line. */
export interface Ticket {
  /** Unique among all processes. */
  readonly id: string;
  /** When the caller came, in epoch microseconds. It orders the line and guards nothing. */
  readonly since: number;
  /** Whether a refusal should put the caller in line, to be woken at its turn. */
  readonly waits: boolean;
}

/** A refusal says when a lease in the way runs out, if it knows: nobody announces that. */
export type Answer = { granted: true; fence: number } | { granted: false; retryInMs?: number };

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

/** Tells the waiter with this ticket to try again. */
export type Wake = (ticketId: string) => void;

/** Where the state lives. Queueing, renewal and re-entry are written once, above it. */
export interface LockStore {
  /** Resolves once the first connection has succeeded or failed. */
  open(): Promise<void>;
  close(): Promise<void>;
  mutex(names: string[], ticket: Ticket, leaseMs: number): LeasedClaim;
}
