import { AsyncLocalStorage } from 'node:async_hooks';
import type { Load } from './loading/load.js';

/** What the cache knows of the code that is calling it. */
export interface CacheContext {
  /** Set while a loader runs. */
  load?: Load;
  /** Set while the work of a write runs. */
  write?: { tx: unknown };
  /** Set where cached tables may be written without the cache. */
  bypassed?: boolean;
  /** Aborts when the caller no longer wants its reads answered. */
  signal?: AbortSignal;
}

const contexts = new AsyncLocalStorage<CacheContext>();
const NO_CONTEXT: CacheContext = {};

export const currentContext = (): CacheContext => contexts.getStore() ?? NO_CONTEXT;

/** Runs the work in a context. Code that outlives the work, such as a timer, is no longer in it. */
export async function runInContext<T>(context: CacheContext, work: () => Promise<T>): Promise<T> {
  try {
    return await contexts.run(context, work);
  } finally {
    context.load = context.write = context.bypassed = undefined;
  }
}

/** Reads that `work` makes, now or later, stop waiting for their loads when the signal aborts. */
export function withReadSignal<T>(signal: AbortSignal, work: () => T): T {
  const { load, write, bypassed } = currentContext();
  // A loader's reads serve many callers, and must go on adding their tags to its entry.
  return load || write || bypassed ? work() : contexts.run({ signal }, work);
}

/**
 * Runs a function outside the caller's async context. A load or a poll serves many callers, and
 * must not inherit the transaction or the locks of the one that started it.
 */
export const detached: <T>(work: () => T) => T = AsyncLocalStorage.snapshot();
