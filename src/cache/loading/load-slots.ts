interface Share {
  running: number;
  waiting: (() => void)[];
}

/**
 * Limits the loads that run at once, and keeps one cache from starving the others (a bulkhead).
 *
 * A cache may take a slot only while it holds fewer than are free. Of eight slots, one slow cache
 * gets four, a second two and a third one, which still leaves one.
 */
export class LoadSlots {
  /** By prefix, for the caches that have a load running or waiting. */
  private readonly shares = new Map<string, Share>();

  constructor(private free: number) {}

  /** Waits for a slot, at the end of its cache's queue. Rejects if the signal aborts first. */
  take(prefix: string, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const { waiting } = this.shareOf(prefix);
      const leave = (): void => {
        waiting.splice(waiting.indexOf(start), 1);
        reject(signal.reason as Error);
      };
      const start = (): void => {
        signal.removeEventListener('abort', leave);
        resolve();
      };
      signal.addEventListener('abort', leave);
      waiting.push(start);
      this.startWaiting();
    });
  }

  /** Waits at the front of the queue: for a load that has begun, and gave up its slot for a time. */
  retake(prefix: string): Promise<void> {
    return new Promise((resolve) => {
      this.shareOf(prefix).waiting.unshift(resolve);
      this.startWaiting();
    });
  }

  release(prefix: string): void {
    const share = this.shareOf(prefix);
    share.running--;
    this.free++;
    // It moves to the end of the map, so that caches take turns when slots are short.
    this.shares.delete(prefix);
    this.shares.set(prefix, share);
    this.startWaiting();
  }

  private startWaiting(): void {
    for (const [prefix, share] of this.shares) {
      if (this.free === 0) return;
      while (share.waiting.length > 0 && share.running < this.free) {
        share.running++;
        this.free--;
        share.waiting.shift()!();
      }
      if (share.running === 0 && share.waiting.length === 0) this.shares.delete(prefix);
    }
  }

  private shareOf(prefix: string): Share {
    const share = this.shares.get(prefix) ?? { running: 0, waiting: [] };
    this.shares.set(prefix, share);
    return share;
  }
}
