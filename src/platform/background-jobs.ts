import { Inject, Injectable } from '@nestjs/common';
import type { OnApplicationBootstrap, OnModuleDestroy } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { LockBusyError, LockService, LockUnavailableError } from '../lock/index.js';
import { SETTINGS, type Settings } from './config/settings.js';
import { DatabaseUnavailable } from './database/database-health.js';
import { ThrottledLog } from './throttled-log.js';

export interface JobOptions {
  /** Names its lock, and its failures in the log and in metrics. */
  name: string;
  everyMs: number;
  /** A cheap question that spares an idle job its lock. */
  isDue?: () => Promise<boolean>;
  /**
   * Must be correct when several replicas run it at once, as they do without Redis. `mustStop`
   * turns true when the replica shuts down or the lock is lost.
   */
  work: (mustStop: () => boolean) => Promise<void>;
}

/** Periodic work that one replica does at a time. After a failure, the next run tries again. */
export class BackgroundJob {
  failures = 0;
  private readonly log = new ThrottledLog('Jobs');
  private timer?: NodeJS.Timeout;
  private running?: Promise<void>;
  private isStopped = false;

  constructor(
    readonly options: JobOptions,
    private readonly locks: LockService,
    private readonly leaseMs: number,
  ) {}

  start(): void {
    this.isStopped = false;
    this.timer = setInterval(() => void this.run(), this.options.everyMs);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearInterval(this.timer);
    await this.running;
  }

  /** Runs it now, unless it is running here or on another replica. Never rejects. */
  run(): Promise<void> {
    return (this.running ??= this.runAlone()
      .catch((err: Error) => {
        this.failures++;
        // DatabaseHealth has logged this, once for the whole outage.
        if (err instanceof DatabaseUnavailable) return;
        this.log.warn(`The job ${this.options.name} failed, and will run again`, { err });
      })
      .finally(() => (this.running = undefined)));
  }

  private async runAlone(): Promise<void> {
    const { name, isDue, work } = this.options;
    if (isDue && !(await isDue())) return;
    try {
      const lock = { waitMs: 0, watchdogMs: this.leaseMs, counted: false };
      await this.locks.withLock(name, lock, (hold) =>
        work(() => this.isStopped || hold.signal.aborted),
      );
    } catch (error) {
      if (error instanceof LockUnavailableError) return work(() => this.isStopped);
      if (!(error instanceof LockBusyError)) throw error;
    }
  }
}

/** Starts the features' jobs with the server, and stops them before the database closes. */
@Injectable()
export class BackgroundJobs implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly jobs: BackgroundJob[] = [];

  constructor(
    private readonly locks: LockService,
    private readonly host: HttpAdapterHost,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** By job, since this replica started. */
  get failures(): Record<string, number> {
    return Object.fromEntries(this.jobs.map((job) => [job.options.name, job.failures]));
  }

  /** Call it in a constructor. */
  add(options: JobOptions): BackgroundJob {
    const job = new BackgroundJob(options, this.locks, this.settings.LOCK_LEASE_MS);
    this.jobs.push(job);
    return job;
  }

  onApplicationBootstrap(): void {
    // A command such as `audit` has no server, and must not change what it looks at.
    if (this.host.httpAdapter) for (const job of this.jobs) job.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.jobs.map((job) => job.stop()));
  }
}
