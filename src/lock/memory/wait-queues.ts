import type { Waiter } from '../store.js';

/** Who waits for each key, oldest first. It behaves as the wait queues in Redis do. */
export class WaitQueues {
  private readonly queues = new Map<string, Waiter[]>();

  constructor(private readonly wake: (waiterId: string) => void) {}

  first(key: string): Waiter | undefined {
    return this.queues.get(key)?.[0];
  }

  mustYield(key: string, waiter: Waiter): boolean {
    const first = this.first(key);
    return (
      first !== undefined &&
      first.arrivedAt < waiter.arrivedAt &&
      !(waiter.nested && first.severalNames)
    );
  }

  join(key: string, waiter: Waiter): void {
    const queue = this.queues.get(key) ?? [];
    if (!waiter.waits || queue.includes(waiter)) return;
    queue.splice(
      queue.findLastIndex(({ arrivedAt }) => arrivedAt < waiter.arrivedAt) + 1,
      0,
      waiter,
    );
    this.queues.set(key, queue);
  }

  leave(key: string, waiter: Waiter): void {
    const queue = this.queues.get(key);
    if (!queue?.includes(waiter)) return;
    queue.splice(queue.indexOf(waiter), 1);
    if (queue.length === 0) this.queues.delete(key);
  }

  wakeFirst(key: string): void {
    const first = this.first(key);
    if (first) this.wake(first.id);
  }

  wakeAll(key: string): void {
    for (const { id } of this.queues.get(key) ?? []) this.wake(id);
  }
}
