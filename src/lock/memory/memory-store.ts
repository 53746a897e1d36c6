import type { LockStore, Wake } from '../store.js';
import { MemoryLatches } from './latches.js';
import { Lines } from './lines.js';
import { MemoryMutexes } from './mutexes.js';
import { MemoryPools } from './pools.js';
import { MemorySemaphores } from './semaphores.js';

/** Nothing expires here: a holder cannot die alone, and its `Lease` releases when time is up. */
export function memoryStore(wake: Wake): LockStore {
  let fence = 0;
  const nextFence = (): number => (fence = Math.max(fence + 1, Date.now() * 1000));
  const mutexes = new MemoryMutexes(new Lines(wake), nextFence);
  const pools = new MemoryPools(new Lines(wake), nextFence);
  const semaphores = new MemorySemaphores(new Lines(wake));
  const latches = new MemoryLatches(new Lines(wake));
  return {
    open: async () => {},
    close: async () => {},
    mutex: (names, ticket) => mutexes.claim(names, ticket),
    share: (share, ticket) => pools.claim(share, ticket),
    semaphore: (name) => semaphores.named(name),
    latch: (name) => latches.named(name),
  };
}
