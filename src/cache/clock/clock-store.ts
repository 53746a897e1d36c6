/** A bucket of tags, and the version of the last write to any of them. */
export interface BucketVersion {
  bucket: number;
  version: number;
}

export interface Poll {
  changes: BucketVersion[];
  /** If asked for: the sum of `version % CHECKSUM_MODULUS` over all buckets, in the same snapshot. */
  checksum?: number;
}

export const CHECKSUM_MODULUS = 1_000_003;

/** All that the cache needs of a database. `Tx` is that database's handle on a transaction. */
export interface ClockStore<Tx = unknown> {
  /** How many connections loaders have to share with everything else. */
  readonly poolSize: number;

  /** Commits the work, or rolls it back if it throws. `options` are the caller's, unchanged. */
  transaction<T>(work: (tx: Tx) => Promise<T>, options?: object): Promise<T>;

  /**
   * Gives the buckets one new version, higher than all before it. Transactions that do so must
   * commit in the order of their versions.
   */
  advance(tx: Tx, buckets: readonly number[]): Promise<void>;

  /** The buckets whose committed version is above `after`, read from the primary. */
  poll(after: number, withChecksum: boolean): Promise<Poll>;

  /** Whether an error of a poll or a loader means that the database is down or too busy. */
  isUnavailable(error: unknown): Promise<boolean>;

  /** Throws if the caller holds a connection, in a store that can tell. */
  assertNoTransaction?(action: string): void;

  /** Calls `check` before each statement that changes a table. If it throws, the statement fails. */
  beforeTableWrite?(check: (table: string, runsIn: (tx: unknown) => boolean) => void): void;
}
