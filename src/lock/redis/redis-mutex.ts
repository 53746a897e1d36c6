import Redlock, { ExecutionError, Lock, ResourceLockedError } from 'redlock';
import type { Answer, LeasedClaim } from '../store.js';
import { CONFIRM, WITHDRAW } from './mutex-scripts.js';
import type { Command, RedisConnection } from '../../redis/redis-connection.js';
import { STEPS, Voter, type Tally } from './voter.js';

/** The mutex on one server or a quorum. Redlock makes the owner tokens and counts the votes. */
export class RedisMutex {
  private readonly redlock: Redlock;
  private readonly tallies = new Map<string, Tally>();
  private readonly majority: number;

  constructor(private readonly servers: RedisConnection[]) {
    const voters = servers.map((server) => new Voter(server, this.tallies));
    // Redlock's own retries count the lease from the first attempt, so the waiting is ours.
    this.redlock = new Redlock(voters as never[], { retryCount: 0 }, STEPS);
    this.majority = Math.floor(servers.length / 2) + 1;
  }

  get available(): boolean {
    return this.servers.filter((server) => server.available).length >= this.majority;
  }

  /** The keys are those of the locks, and then that of the ticket. */
  claim(keys: string[], leaseMs: number): LeasedClaim {
    let owner = '';
    // Redlock judges expiry by the wall clock, which can jump. `Lease` does it on a steady one.
    const lock = (): Lock => new Lock(this.redlock, keys, owner, [], Infinity);
    return {
      attempt: () => this.attempt(keys, leaseMs, (granted) => (owner = granted)),
      extend: () => this.stillOurs(lock().extend(leaseMs)),
      release: () => this.stillOurs(lock().release()),
      withdraw: () => void this.onMajority(WITHDRAW.with(keys)).catch(() => {}),
    };
  }

  private async attempt(
    keys: string[],
    leaseMs: number,
    onGrant: (owner: string) => void,
  ): Promise<Answer> {
    const ticketKey = keys.at(-1)!;
    const tally: Tally = { fence: 0, refusals: 0 };
    this.tallies.set(ticketKey, tally);
    let lock: Lock;
    try {
      lock = await this.redlock.acquire(keys, leaseMs);
    } catch (error) {
      if (tally.refusals === 0 || (tally.failure && !this.available)) throw tally.failure ?? error;
      return { granted: false, retryInMs: tally.retryInMs };
    } finally {
      this.tallies.delete(ticketKey);
    }
    const { fence } = tally;
    if (this.servers.length > 1) await this.confirm(lock, fence);
    onGrant(lock.value);
    return { granted: true, value: fence };
  }

  /** Any two majorities share a server, so the next fence is higher whatever the clocks say. */
  private async confirm(lock: Lock, fence: number): Promise<void> {
    try {
      await this.onMajority(CONFIRM.with(lock.resources, [fence]));
    } catch (error) {
      lock.release().catch(() => {});
      throw error;
    }
  }

  /** Redlock throws the same error for "not yours" as for "no answer". The votes tell which. */
  private async stillOurs(vote: Promise<unknown>): Promise<boolean> {
    try {
      await vote;
      return true;
    } catch (error) {
      const stats = error instanceof ExecutionError ? await error.attempts.at(-1) : undefined;
      const against = [...(stats?.votesAgainst.values() ?? [])];
      const denials = against.filter((reason) => reason instanceof ResourceLockedError);
      if (denials.length >= this.majority) return false;
      throw error;
    }
  }

  private onMajority(command: Command<unknown>): Promise<void> {
    let done = 0;
    let failed = 0;
    return new Promise((resolve, reject) => {
      for (const server of this.servers) {
        server.run(command).then(
          () => ++done === this.majority && resolve(),
          (error: Error) => ++failed === this.majority && reject(error),
        );
      }
    });
  }
}
