export abstract class LockError extends Error {
  abstract readonly code: 'lock_busy' | 'lock_unavailable' | 'lock_lost' | 'lock_upgrade';
}

/** Others had it for the whole wait. The work did not run. */
export class LockBusyError extends LockError {
  override readonly name = 'LockBusyError';
  readonly code = 'lock_busy';

  constructor(subject: string, waitMs: number) {
    super(`Gave up on ${subject} after waiting ${waitMs} ms`);
  }
}

/** Redis did not answer, or the application is shutting down. The work did not run. */
export class LockUnavailableError extends LockError {
  override readonly name = 'LockUnavailableError';
  readonly code = 'lock_unavailable';

  constructor(cause: unknown) {
    super(`Locks are unavailable: ${cause instanceof Error ? cause.message : String(cause)}`, {
      cause,
    });
  }
}

/** The hold ended before the work did, so part of the work may have run unprotected. */
export class LockLostError extends LockError {
  override readonly name = 'LockLostError';
  readonly code = 'lock_lost';

  constructor(subject: string, reason: string) {
    super(`Lost ${subject}: ${reason}`);
  }
}

/** A reader asked to write. Two that did so would wait for each other for ever. */
export class LockUpgradeError extends LockError {
  override readonly name = 'LockUpgradeError';
  readonly code = 'lock_upgrade';

  constructor(subject: string) {
    super(`A reader of ${subject} cannot become its writer: write first, then downgrade`);
  }
}
