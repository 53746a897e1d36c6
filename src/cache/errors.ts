export abstract class CacheError extends Error {
  abstract readonly code:
    'cache_overloaded' | 'cache_timeout' | 'cache_clock_unavailable' | 'cache_misuse';
}

/** A read to try again. It has the fields of `http-errors`, so Nest answers 503. */
export abstract class CacheUnavailableError extends CacheError {
  readonly expose = true;
  readonly status = 503;
  readonly statusCode = 503;
}

/** Too many entries are loading. The loader did not run. */
export class CacheOverloadedError extends CacheUnavailableError {
  override readonly name = 'CacheOverloadedError';
  readonly code = 'cache_overloaded';

  constructor() {
    super('Too many cache entries are loading at once.');
  }
}

/** The reader's time ran out. A load that has begun goes on, for the next reader. */
export class CacheTimeoutError extends CacheUnavailableError {
  override readonly name = 'CacheTimeoutError';
  readonly code = 'cache_timeout';

  constructor() {
    super('This is still being loaded.');
  }
}

/** The clock could not be read, so no entry is known to be current. */
export class CacheClockError extends CacheUnavailableError {
  override readonly name = 'CacheClockError';
  readonly code = 'cache_clock_unavailable';

  constructor(cause: unknown) {
    super('The cache cannot read its clock: the database is down, or lacks CacheClockMigration.', {
      cause,
    });
  }
}

/** A bug in the calling code, such as a bad option or a write that skips `CacheService.write`. */
export class CacheMisuseError extends CacheError {
  override readonly name = 'CacheMisuseError';
  readonly code = 'cache_misuse';
}
