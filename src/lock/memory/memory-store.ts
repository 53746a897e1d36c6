import type { LockStore } from '../store.js';
import { MemoryLatches } from './latches.js';
import { WaitQueues } from './wait-queues.js';
import { MemoryMutexes } from './mutexes.js';
import { MemoryPermits } from './permits.js';
import { MemorySemaphores } from './semaphores.js';

/** Nothing expires here: a holder cannot die alone, and its `Lease` releases when time is up. */
export function memoryStore(wake: (waiterId: string) => void): LockStore {
  let fence = 0;
  const nextFence = (): number => (fence = Math.max(fence + 1, Date.now() * 1000));
  const mutexes = new MemoryMutexes(new WaitQueues(wake), nextFence);
  const permits = new MemoryPermits(new WaitQueues(wake), nextFence);
  const semaphores = new MemorySemaphores(new WaitQueues(wake));
  const latches = new MemoryLatches(new WaitQueues(wake));
  return {
    slow: false,
    handsOver: false,
    open: async () => {},
    close: async () => {},
    mutex: (names, waiter) => mutexes.acquisition(names, waiter),
    permits: (request, waiter) => permits.acquisition(request, waiter),
    semaphore: (name) => semaphores.named(name),
    latch: (name) => latches.named(name),
  };
}
