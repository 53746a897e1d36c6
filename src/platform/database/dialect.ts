import type { QueryRunner } from 'typeorm';
import type { Diagnosis } from '../diagnosis.js';
import type { Pipeline } from './pipeline.js';

/**
 * `read`: single statements. `snapshot`: several that must agree. `write`: a transaction.
 * `pipeline`: a transaction that sends several statements in each round trip.
 */
export type Mode = 'read' | 'snapshot' | 'write' | 'pipeline';

/**
 * Checkout has connections of its own, so that no other work can leave it without one. `none` gives
 * a connection to this work alone: for a snapshot that lasts as long as a download.
 */
export type Pool = 'general' | 'checkout' | 'none';

/** One each for the two batch queues, for expiry, for reading reservations and for numbering events. */
export const CHECKOUT_CONNECTIONS = 5;

/** The kinds of database error that correct code can meet. */
export type Failure =
  | 'deadlock'
  /** A unique or foreign key: another transaction may have taken or removed it first. */
  | 'constraint'
  /** Waited too long for a lock, or ran past the server's own limit. */
  | 'busy'
  /** The server is gone, or refuses the work for a reason that only its operator can remove. */
  | 'unavailable';

export type ForceIndex = (index: string) => string;

/** A connection that one caller has taken from a pool. */
export interface PooledConnection {
  readonly runner: QueryRunner;
  begin(): Promise<void>;
  /** In the mode `pipeline`, after `begin`. */
  pipeline(): Pipeline;
  release(): void;
  /** Ends the running statement and the transaction on the server, where that is possible. */
  abort(): void;
}

/** All that differs between MySQL and SQLite. Queries are written once, for both. */
export abstract class Dialect {
  /** Ends a SELECT that must lock its rows until the transaction ends. */
  abstract readonly forUpdate: string;
  /** Follows a table's name in a SELECT, to make it read by one index. */
  abstract readonly forceIndex: ForceIndex;
  /** An SQL expression for the server's time, in epoch milliseconds. */
  abstract readonly nowMs: string;
  abstract acquire(mode: Mode, pool: Pool): Promise<PooledConnection>;
  /** Runs a small query, in autocommit, without queueing behind transactions. Only a primary answers. */
  abstract probe(sql: string, parameters: unknown[]): Promise<unknown[]>;
  /** Drops every connection: after an outage, the same address may lead to another server. */
  abstract disconnect(): void;
  abstract classify(error: unknown): Failure | undefined;
  /** For an error that says more than "the server is gone". */
  abstract diagnose(error: unknown): Diagnosis | undefined;
  /** The server's settings that we cannot work with, the worst first. */
  abstract checkSettings(): Promise<SettingProblem[]>;
  /** Throws unless our tables have transactions, and we may write to them. */
  abstract checkTables(): Promise<void>;
  /** Runs `migrate` while no other process does. */
  abstract withMigrationLock<T>(migrate: (runner: QueryRunner) => Promise<T>): Promise<T>;
  abstract close(): Promise<void>;
}

export interface SettingProblem extends Diagnosis {
  /** If not, most requests still succeed, and the replica runs as degraded. */
  stopsStart: boolean;
}

/** The server answers, but must not be used. */
export class UnusableServer extends Error {
  constructor(readonly diagnosis: Diagnosis) {
    super(diagnosis.cause);
  }
}

/** TypeORM copies the driver's fields onto the errors that it wraps, and adds `query`. */
export interface DriverError {
  code?: string;
  errno?: number;
  /** The connection is lost. */
  fatal?: boolean;
  query?: string;
}
