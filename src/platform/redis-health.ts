import { Injectable, Logger } from '@nestjs/common';
import type { RedisProblem } from '../redis/index.js';
import type { Diagnosis } from './diagnosis.js';
import { ThrottledLog } from './throttled-log.js';

const WARNINGS = {
  down: 'Redis is unreachable; going on without it',
  denied: 'Redis denies what we need; going on without it',
  slow: 'Redis is slow; going on without it',
};

const NO_QUORUM: Diagnosis = {
  cause: 'Most Redlock servers are unreachable',
  fix: 'Bring back a majority of those in REDLOCK_URLS',
};

/** Several connections notice the same problem. This makes one fact of it, and one log line. */
@Injectable()
export class RedisHealth {
  private readonly logger = new Logger('Redis');
  private readonly failures = new ThrottledLog('Redis');
  private readonly problems = new Map<string, RedisProblem>();
  private readonly unavailable = new Set<string>();
  /** What has been logged since Redis was last well. */
  private readonly warned = new Set<string>();

  /** Whether Redis is in full use: it is not down, not slow, and denies us nothing. */
  get available(): boolean {
    return this.diagnosis === undefined;
  }

  get diagnosis(): Diagnosis | undefined {
    const problems = [...this.problems.values()];
    const worst = problems.find(({ kind }) => kind !== 'slow') ?? problems[0];
    if (worst) return { cause: worst.cause, fix: worst.fix };
    return this.unavailable.size > 0 ? NO_QUORUM : undefined;
  }

  recordProblem(user: string, problem: RedisProblem | undefined): void {
    if (!problem) {
      this.problems.delete(user);
      return this.logRecovery();
    }
    this.problems.set(user, problem);
    const { kind, cause, fix, error } = problem;
    this.warnOnce(kind, { cause, fix, reason: error.message });
  }

  /** Locks can be unavailable while the main server is well, if they have lost their quorum. */
  recordAvailability(user: string, available: boolean, cause?: Error): void {
    if (available) {
      this.unavailable.delete(user);
      return this.logRecovery();
    }
    this.unavailable.add(user);
    this.warnOnce('down', { reason: cause?.message });
  }

  /** A quorum works on without one member, which must be mended before the next one goes. */
  recordMember(host: string, available: boolean): void {
    if (available) this.logger.log('A Redlock server is back', { host });
    else this.logger.warn('A Redlock server is unreachable', { host });
  }

  /** For a command that nobody waited for. One that a known problem explains is no news. */
  recordError(user: string, error: Error): void {
    if (this.available)
      this.failures.warn('A Redis command failed', { user, reason: error.message });
    else this.logger.debug('A Redis command failed', { user, reason: error.message });
  }

  private warnOnce(kind: RedisProblem['kind'], fields: object): void {
    if (this.warned.has(kind)) return;
    this.warned.add(kind);
    this.logger.warn(WARNINGS[kind], fields);
  }

  private logRecovery(): void {
    if (!this.available || this.warned.size === 0) return;
    this.warned.clear();
    this.logger.log('Redis is back');
  }
}
