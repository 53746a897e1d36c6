import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Overload } from '../platform/overload.js';
import { Problem } from '../platform/problem.js';

export const MAX_WAITERS = 1000;

/** The readers that wait for the next event. They hold no connection, and make no queries. */
@Injectable()
export class Waiters implements OnModuleDestroy {
  /** For each waiter's function to end its wait, the id at which it found the feed to end. */
  private readonly waiting = new Map<(hasMoved: boolean) => void, number>();
  private isClosed = false;

  constructor(private readonly overload: Overload) {}

  get count(): number {
    return this.waiting.size;
  }

  /** True once the feed ends elsewhere than at `id`. False after `ms`, an abort or a shutdown. */
  wait(id: number, ms: number, signal?: AbortSignal): Promise<boolean> {
    if (this.isClosed || signal?.aborted) return Promise.resolve(false);
    if (this.waiting.size >= MAX_WAITERS) {
      this.overload.record('event_waiters_full');
      throw Problem.overloaded('Too many readers are waiting for events. Try again shortly.');
    }
    return new Promise((resolve) => {
      const end = (hasMoved: boolean): void => {
        this.waiting.delete(end);
        clearTimeout(timer);
        signal?.removeEventListener('abort', giveUp);
        resolve(hasMoved);
      };
      const giveUp = (): void => end(false);
      const timer = setTimeout(giveUp, ms);
      signal?.addEventListener('abort', giveUp);
      this.waiting.set(end, id);
    });
  }

  /** A lower id wakes a waiter too: the database was restored, and its cursor has expired. */
  notify(lastId: number): void {
    for (const [end, id] of this.waiting) if (id !== lastId) end(true);
  }

  /** This comes before the server waits for its running requests. */
  onModuleDestroy(): void {
    this.isClosed = true;
    for (const end of this.waiting.keys()) end(false);
  }
}
