import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import type { Stamped } from '../cache-clock.js';
import type { Payload } from '../payload.js';

/** Times are on `performance.now()`. */
export interface Entry extends Stamped {
  readonly payload: Payload;
  /** From here on, a read also starts a reload in the background. */
  readonly refreshAt: number;
  readonly expiresAt: number;
}

/** What the objects around the bytes take, which for a small entry is most of it. */
const ENTRY_OVERHEAD_BYTES = 1200;

/** Bounded in bytes. Void and expired entries stay until evicted: they are the last good copies. */
@Injectable()
export class MemoryTier {
  private readonly entries: LRUCache<string, Entry>;

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.entries = new LRUCache({
      maxSize: settings.CACHE_MEMORY_MB * 1024 * 1024,
      sizeCalculation: ({ payload }, key) =>
        ENTRY_OVERHEAD_BYTES + 2 * key.length + payload.body.length + (payload.gzip?.length ?? 0),
    });
  }

  get size(): { entries: number; bytes: number } {
    return { entries: this.entries.size, bytes: this.entries.calculatedSize };
  }

  get(key: string): Entry | undefined {
    return this.entries.get(key);
  }

  set(key: string, entry: Entry): void {
    this.entries.set(key, entry);
  }
}
