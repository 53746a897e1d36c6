import { Inject, Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { BackgroundJobs, type BackgroundJob } from '../platform/background-jobs.js';
import { SETTINGS, type Settings } from '../platform/config/settings.js';
import { Database } from '../platform/database/database.js';
import { countOf, findOld, pruneThrough } from './store/feed.js';

const INTERVAL_MS = 60_000;
const DAY_MS = 86_400_000;
const RUNS_AT_A_TIME = 200;

/** Deletes the events that are older than `EVENT_RETENTION_DAYS`, oldest first. */
@Injectable()
export class EventPruner {
  readonly job: BackgroundJob;
  /** Events that this replica has deleted since it started. */
  pruned = 0;

  constructor(
    private readonly database: Database,
    @Inject(SETTINGS) private readonly settings: Settings,
    jobs: BackgroundJobs,
  ) {
    this.job = jobs.add({
      name: 'event-pruning',
      everyMs: INTERVAL_MS,
      isDue: async () => {
        if (settings.EVENT_RETENTION_DAYS === 0) return false;
        return (await database.read((db) => findOld(db, this.cutoff, 1))).length > 0;
      },
      work: (mustStop) => this.prune(mustStop),
    });
  }

  private get cutoff(): number {
    return Date.now() - this.settings.EVENT_RETENTION_DAYS * DAY_MS;
  }

  private async prune(mustStop: () => boolean): Promise<void> {
    const { cutoff } = this;
    while (!mustStop()) {
      const start = performance.now();
      const runs = await this.database.read((db) => findOld(db, cutoff, RUNS_AT_A_TIME));
      if (runs.length === 0) return;
      await this.database.transaction((tx) => pruneThrough(tx, runs.at(-1)!.id));
      this.pruned += countOf(runs);
      // Half of the time is left to other work, which on SQLite needs the same connection.
      await sleep(performance.now() - start);
    }
  }
}
