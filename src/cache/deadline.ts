const MAX_TICK_MS = 250;

/**
 * Calls `expire` after `ms`, unless the returned function is called first.
 *
 * It counts timer ticks, not time. A process that was stopped for a minute has then waited one
 * tick, and reads the answer in its socket before it gives up.
 */
export function setDeadline(ms: number, expire: () => void): () => void {
  let ticksLeft = Math.ceil(ms / MAX_TICK_MS);
  const timer = setInterval(() => {
    if (--ticksLeft > 0) return;
    clearInterval(timer);
    expire();
  }, ms / ticksLeft);
  return () => clearInterval(timer);
}

/** Settles as `work` does, or rejects with `late()` at the deadline. The work itself goes on. */
export function withDeadline<T>(work: Promise<T>, ms: number, late: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    const cancel = setDeadline(ms, () => reject(late()));
    void work.then(resolve, reject).finally(cancel);
  });
}
