import { setImmediate as nextTurn } from 'node:timers/promises';
import { detached } from '../../platform/async.js';

/**
 * Lets many callers share one query by key, and runs one query at a time. A caller never joins a
 * query that has begun, so it sees all that was committed before it asked.
 */
export class SharedReader<Key, Value> {
  private next?: { keys: Set<Key>; values: Promise<Map<Key, Value>> };
  private running?: Promise<unknown>;

  constructor(private readonly load: (keys: Key[]) => Promise<Map<Key, Value>>) {}

  /** The result holds other callers' keys too. */
  read(keys: Key[]): Promise<Map<Key, Value>> {
    this.next ??= { keys: new Set(), values: detached(() => this.loadNext()) };
    for (const key of keys) this.next.keys.add(key);
    return this.next.values;
  }

  private async loadNext(): Promise<Map<Key, Value>> {
    const [before] = await Promise.allSettled([this.running, nextTurn()]);
    const { keys } = this.next!;
    this.next = this.running = undefined;
    // These callers have waited for that failure, and have no time left for another.
    if (before.status === 'rejected') throw before.reason;
    const values = this.load([...keys]).finally(() => (this.running = undefined));
    this.running = values;
    return values;
  }
}
