import { createHash } from 'node:crypto';
import { ACQUIRE, EXTEND, RELEASE } from './mutex-scripts.js';
import type { RedisConnection } from '../../redis/redis-connection.js';

/** What the servers said in one vote, beyond the yes or no that redlock counts. */
export interface Tally {
  fence: number;
  refusals: number;
  retryInMs?: number;
  failure?: unknown;
}

/** Has redlock name each step, for a `Voter` to run our script for it. */
export const STEPS = {
  acquireScript: () => 'acquire',
  extendScript: () => 'extend',
  releaseScript: () => 'release',
};
const [ACQUIRING, EXTENDING] = [STEPS.acquireScript(), STEPS.extendScript()].map((step) =>
  createHash('sha1').update(step).digest('hex'),
);

/**
 * One server, as redlock sees it. Redlock understands a single reply, the number of keys for yes,
 * so the rest of what our scripts say goes into the tally of the ticket that asked.
 */
export class Voter {
  /** Owner tokens that this server may have stored. No other needs a release. */
  private readonly owners = new Set<string>();

  constructor(
    private readonly connection: RedisConnection,
    private readonly tallies: ReadonlyMap<string, Tally>,
  ) {}

  async evalsha(step: string, keyCount: number, keysAndArgs: string[]): Promise<number> {
    const keys = keysAndArgs.slice(0, keyCount);
    const args = keysAndArgs.slice(keyCount);
    const tally = this.tallies.get(keys.at(-1)!) ?? { fence: 0, refusals: 0 };
    try {
      if (step === ACQUIRING) return (await this.acquire(keys, args, tally)) * keyCount;
      const vote = await (step === EXTENDING
        ? this.connection.run(EXTEND.with(keys, args))
        : this.release(keys, args));
      return vote * keyCount;
    } catch (error) {
      tally.failure = error;
      throw error;
    }
  }

  private async acquire(keys: string[], args: string[], tally: Tally): Promise<0 | 1> {
    const owner = args[0]!;
    if (this.connection.available) this.owners.add(owner);
    const [granted, detail] = await this.connection.run(ACQUIRE.with(keys, args));
    if (granted) {
      tally.fence = Math.max(tally.fence, detail);
    } else {
      this.owners.delete(owner);
      tally.refusals++;
      if (detail > 0) tally.retryInMs = detail;
    }
    return granted;
  }

  /** An attempt that timed out still runs when a frozen server thaws, so its release must too. */
  private async release(keys: string[], args: string[]): Promise<0 | 1> {
    if (!this.owners.delete(args[0]!)) return 0;
    return this.connection.runEventually(RELEASE.with(keys, args));
  }
}
