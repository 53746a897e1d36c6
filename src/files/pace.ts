import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 10;
let sliceEndsAt = 0;

/**
 * Await this in every long loop. Parsing and SQLite are synchronous, and a promise alone never
 * lets a waiting request, a lock's renewal or a health check run.
 */
export async function pace(): Promise<void> {
  if (performance.now() < sliceEndsAt) return;
  await nextTurn();
  sliceEndsAt = performance.now() + SLICE_MS;
}
