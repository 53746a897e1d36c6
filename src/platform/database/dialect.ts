import type { QueryRunner } from 'typeorm';

/** `read`: single statements. `snapshot`: several that must agree. `write`: a transaction. */ import type { Pipeline } from './pipeline.js';

export type Mode = 'read' | 'snapshot' | 'write' | 'pipeline';

/** Checkout has connections of its own, so that no other work can leave it without one. */
export type Pool = 'general' | 'checkout';

/** One each for the two batch queues, for expiry, and for reading reservations. */
export const CHECKOUT_CONNECTIONS = 4;

/** The kinds of database error that are nobody's bug. */
export type Failure =
  /** Lost a race: a deadlock, or a key that another transaction took or removed first. */
  | 'conflict'
  /** Waited too long for a lock. */
  | 'busy'
  | 'unreachable';

export type ForceIndex = (index: string) => string;

/** The use of one connection, by one caller. */
export interface Loan {
  readonly runner: QueryRunner;
  begin(): Promise<void>;
  /** In the mode `pipeline`, after `begin`. */
  pipeline(): Pipeline;
  release(): void;
  /** Cuts the connection, if that is possible, so that the server rolls back. */
  destroy(): void;
}

/** All that differs between MySQL and SQLite. Queries are written once, above this seam. */
export abstract class Dialect {
  /** Ends a SELECT that must lock its rows until the transaction ends. */
  abstract readonly forUpdate: string;
  /** Follows a table's name in a SELECT, to make it read by one index. */
  abstract readonly forceIndex: ForceIndex;
  abstract borrow(mode: Mode, pool: Pool): Promise<Loan>;
  /** Runs a small query, in autocommit, without queueing behind transactions. Only a primary answers. */
  abstract probe(sql: string, parameters: unknown[]): Promise<unknown[]>;
  /** Drops every connection: after an outage, the same address may lead to another server. */
  abstract disconnect(): void;
  abstract classify(error: unknown): Failure | undefined;
  /** Runs `migrate` while no other process does. */
  abstract withMigrationLock<T>(migrate: (runner: QueryRunner) => Promise<T>): Promise<T>;
  abstract close(): Promise<void>;
}

/** TypeORM copies the driver's fields onto the errors that it wraps. */
export interface DriverError {
  code?: string;
  errno?: number;
  fatal?: boolean;
}
