import type { CacheClock } from './clock/cache-clock.js';
import type { Stamped } from './clock/stamp.js';
import { currentContext, detached } from './context.js';
import { bucketsRead, type Tag } from './tags.js';

export interface LocalCopyOptions<T> {
  /** The data that the value is made from. */
  tags: Tag[];
  /** The longest that a change which no write announced goes unseen. */
  ttlSeconds: number;
  load: () => Promise<T>;
}

interface Loaded<T> extends Stamped {
  value: T;
  expiresAt: number;
}

/**
 * One small value that each process loads for itself, and that the clock voids like any entry.
 * Unlike an entry, it never comes from Redis, is never evicted, waits for no load slot, and has
 * no last good copy. That suits data that decides who may do what.
 */
export class LocalCopy<T extends object> {
  private loaded?: Loaded<T>;
  private loading?: Promise<void>;

  constructor(
    private readonly options: LocalCopyOptions<T>,
    private readonly clock: CacheClock,
  ) {}

  /** The value, with no promise, if it is known to be current. If not, call {@link get}. */
  peek(): T | undefined {
    const time = performance.now();
    return this.clock.isFresh(time) ? this.current(this.clock.now.version, time) : undefined;
  }

  /** A value that reflects every write answered before now. Fails if the clock or the load does. */
  async get(): Promise<T> {
    const time = performance.now();
    const need = await this.clock.sync();
    // A load that we join may have begun before such a write. The one after it has not.
    for (;;) {
      const value = this.current(need, time);
      if (value) return value;
      await (this.loading ??= detached(() =>
        this.load().finally(() => (this.loading = undefined)),
      ));
    }
  }

  private current(need: number, time: number): T | undefined {
    const { loaded } = this;
    if (!loaded || time > loaded.expiresAt || !this.clock.accepts(loaded, need)) return undefined;
    // An entry that is being made from the value depends on the same data.
    currentContext().load?.addTags(...this.options.tags);
    return loaded.value;
  }

  private async load(): Promise<void> {
    const { tags, ttlSeconds, load } = this.options;
    // Stamped first, so that a write during the load voids its result.
    const stamp = this.clock.now;
    const expiresAt = performance.now() + ttlSeconds * 1000;
    this.loaded = { stamp, buckets: bucketsRead(tags), expiresAt, value: await load() };
  }
}
