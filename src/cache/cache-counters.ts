import { Injectable } from '@nestjs/common';
import type { Source } from './cached.js';

/** Totals since this replica started. */
@Injectable()
export class CacheCounters {
  /** Reads, by where their answer came from. */
  readonly reads: Record<Source, number> = {
    memory: 0,
    shared: 0,
    database: 0,
    joined: 0,
    stale: 0,
  };
  /** Loads from the database, background refreshes included. */
  loads = 0;
  /** Absent ids that a Bloom filter turned away. */
  ruledOut = 0;
  writes = 0;
}
