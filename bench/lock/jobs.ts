import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import type { WithLock } from './contestants.js';

/** Milliseconds on a steady clock that all processes share. */
export const now = (): number => Number(process.hrtime.bigint() / 1000n) / 1000;

export interface Turn {
  askedAt: number;
  enteredAt: number;
  leftAt: number;
}

const nothing = async (): Promise<void> => {};

let commandsSent = 0;
const { sendCommand } = Redis.prototype;
Redis.prototype.sendCommand = function (...args) {
  commandsSent++;
  return sendCommand.apply(this, args);
};

const inParallel = (count: number, task: () => Promise<void>): Promise<unknown> =>
  Promise.all(Array.from({ length: count }, task));

export const jobs = {
  /** Those still waiting at the end are served too, or starving them would improve the p99. */
  async contend(withLock: WithLock, { waiters, endAt }: { waiters: number; endAt: number }) {
    const turns: Turn[] = [];
    const before = commandsSent;
    await inParallel(waiters, async () => {
      for (let askedAt = now(); askedAt < endAt; askedAt = now()) {
        await withLock('hot', async () => {
          const enteredAt = now();
          await sleep(1);
          turns.push({ askedAt, enteredAt, leftAt: now() });
        });
      }
    });
    return { turns, commands: commandsSent - before };
  },

  /** Acquisitions a second, one after another. */
  async alone(withLock: WithLock, { ms }: { ms: number }) {
    const start = now();
    let count = 0;
    for (; now() - start < ms; count++) await withLock(`alone ${process.pid}`, nothing);
    return (count * 1000) / (now() - start);
  },

  /** What the process has left after taking this many new names. */
  async churn(withLock: WithLock, { names }: { names: number }) {
    const batch = now();
    await inParallel(50, async () => {
      while (names-- > 0) await withLock(`${batch} ${names}`, nothing);
    });
    globalThis.gc!();
    return {
      heapMb: process.memoryUsage().heapUsed / 2 ** 20,
      timers: process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length,
    };
  },
};
