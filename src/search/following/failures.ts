import { Injectable } from '@nestjs/common';
import { DatabaseUnavailable } from '../../platform/database/database-health.js';
import { ThrottledLog } from '../../platform/throttled-log.js';

/** Counts and logs the updates of the index that failed. Each is tried again. */
@Injectable()
export class UpdateFailures {
  count = 0;
  private readonly log = new ThrottledLog('Search');

  record(err: unknown): void {
    this.count++;
    // DatabaseHealth has logged this, once for the whole outage.
    if (err instanceof DatabaseUnavailable) return;
    this.log.warn('Could not update the search index', { err });
  }
}
