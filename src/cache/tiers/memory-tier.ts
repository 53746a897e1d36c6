import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { CACHE_CONFIG, type CacheConfig } from '../options.js';
import type { Entry } from './entry.js';

/** What the objects around the bytes take, which for a small entry is most of it. */
const ENTRY_OVERHEAD_BYTES = 1200;

/** Bounded in bytes. Void and expired entries stay until evicted: they are the last good copies. */
@Injectable()
export class MemoryTier {
  private readonly entries: LRUCache<string, Entry>;

  constructor(@Inject(CACHE_CONFIG) config: CacheConfig) {
    this.entries = new LRUCache({
      maxSize: Math.round(config.memoryMb * 1024 * 1024),
      sizeCalculation: ({ payload, buckets }, key) =>
        ENTRY_OVERHEAD_BYTES + 2 * key.length + 8 * buckets.length + payload.bytes,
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
