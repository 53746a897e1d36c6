import Redlock, { ExecutionError, Lock, ResourceLockedError } from 'redlock';
import { Script, type Command, type RedisConnection } from '../../redis/index.js';
import type { Attempt, LeasedAcquisition, Waiter } from '../store.js';
import type { Keys } from './keys.js';
import { ACQUIRE, CANCEL, FENCE_TTL_MS, mutexKeys, RELEASE, RENEW } from './mutex.js';

/**
 * Fits a script of mutex.ts to redlock, which passes only a random value and the lease, and takes
 * the number of keys as a yes. The owner token is the waiter's id and that value.
 */
const forRedlock = (script: string) => (): string => `
local prefix, waiter = string.match(KEYS[2], '^(.*)ticket:(.*)$')
local ARGV = {prefix .. 'wake:', waiter, waiter .. ARGV[1], ARGV[2]}
local function run() ${script} end
return run() > 0 and #KEYS or 0`;

const SCRIPTS = {
  acquireScript: forRedlock(ACQUIRE),
  extendScript: forRedlock(RENEW),
  releaseScript: forRedlock(RELEASE),
};

/** Redlock does not reveal the value of an attempt that failed, so this accepts any of a waiter. */
const CANCEL_ANY = new Script<null>(`
local ARGV = {ARGV[1], ARGV[2], ARGV[2]}
local owner = redis.call('GET', KEYS[3])
if owner and string.find(owner, ARGV[2], 1, true) == 1 then ARGV[3] = owner end
${CANCEL}`);

/** Stores the new holder's fencing token. It also leaves the queue on a server that refused it. */
const CONFIRM = new Script<null>(`
local waiter, fence = ARGV[1], ARGV[2]
if (tonumber(redis.call('GET', KEYS[1])) or 0) < tonumber(fence) then
  redis.call('SET', KEYS[1], fence, 'PX', '${FENCE_TTL_MS}')
end
for i = 4, #KEYS, 2 do redis.call('ZREM', KEYS[i], waiter) end`);

/** The mutex on several independent servers. Redlock asks them all and counts their votes. */
export class Quorum {
  private readonly redlock: Redlock;
  private readonly majority: number;
  /** Votes that were errors and not refusals, so far. */
  private failedVotes = 0;

  constructor(
    private readonly servers: RedisConnection[],
    private readonly keys: Keys,
    private readonly onError: (error: Error) => void,
  ) {
    this.majority = Math.floor(servers.length / 2) + 1;
    const clients = servers.map((server) => server.client);
    // Redlock's own retries count the lease from the first attempt, so the waiting is ours.
    this.redlock = new Redlock(clients as never[], { retryCount: 0 }, SCRIPTS);
    this.redlock.on('error', (error: Error) => {
      if (isRefusal(error)) return;
      this.failedVotes++;
      onError(error);
    });
  }

  mutex(names: string[], waiter: Waiter, leaseMs: number): LeasedAcquisition {
    const scriptKeys = mutexKeys(this.keys, names, waiter);
    let value = '';
    // Redlock judges expiry by the wall clock, which can jump. `Lease` uses a monotonic one.
    const lock = (): Lock => new Lock(this.redlock, scriptKeys, value, [], Infinity);

    // A frozen server runs an attempt when it thaws, so it is owed a cancel even while it is down.
    const asked = new Set<RedisConnection>();
    const cancel = (): void => {
      const command = CANCEL_ANY.with(scriptKeys, [this.keys.channelPrefix, waiter.id]);
      for (const server of asked) server.runEventually(command).catch(this.onError);
      asked.clear();
    };

    const attempt = async (): Promise<Attempt> => {
      const available = this.servers.filter((server) => server.available);
      // Rejects at once, and with the cause of the outage.
      if (available.length < this.majority) await this.onMajority((client) => client.ping());
      for (const server of available) asked.add(server);
      try {
        const granted = await this.tryAcquire(scriptKeys, leaseMs);
        if (!granted) return { granted: false };
        value = granted.value;
        return { granted: true, value: await this.nextFence(scriptKeys, waiter) };
      } catch (error) {
        cancel();
        throw error;
      }
    };
    return {
      attempt,
      cancel,
      renew: () => this.wasOurs(lock().extend(leaseMs)),
      release: () => this.wasOurs(lock().release()).finally(cancel),
    };
  }

  /** Returns nothing if the servers refused, and throws if too few of them could vote. */
  private async tryAcquire(scriptKeys: string[], leaseMs: number): Promise<Lock | undefined> {
    const failedBefore = this.failedVotes;
    try {
      return await this.redlock.acquire(scriptKeys, leaseMs);
    } catch (error) {
      // The full result waits for the slowest server, so it is read only if a vote has failed.
      if (this.failedVotes === failedBefore) return undefined;
      const failures = (await votesAgainst(error)).filter((vote) => !isRefusal(vote));
      if (failures.length >= this.majority) throw failures[0]!;
      return undefined;
    }
  }

  /**
   * Redlock's scripts can reply only yes or no, so the fencing token takes two more steps.
   * 1. Read the counters of a majority, and take the highest plus one.
   * 2. Store that on a majority, before the work starts.
   * Any two majorities share a server, so the next holder's step 1 sees this holder's step 2,
   * whatever the servers' clocks say.
   */
  private async nextFence(scriptKeys: string[], waiter: Waiter): Promise<number> {
    const counters = await this.onMajority((client) => client.get(this.keys.fence));
    const fence = Math.max(...counters.map(Number)) + 1;
    await this.onMajority(CONFIRM.with(scriptKeys, [waiter.id, fence]));
    return fence;
  }

  /** Redlock throws the same error for "not yours" as for "no answer". The votes tell which. */
  private async wasOurs(vote: Promise<unknown>): Promise<boolean> {
    try {
      await vote;
      return true;
    } catch (error) {
      if ((await votesAgainst(error)).filter(isRefusal).length >= this.majority) return false;
      throw error;
    }
  }

  private onMajority<T>(command: Command<T>): Promise<T[]> {
    const replies: T[] = [];
    let failures = 0;
    return new Promise((resolve, reject) => {
      for (const server of this.servers) {
        server.run(command).then(
          (reply) => replies.push(reply) === this.majority && resolve(replies),
          (error: Error) => (++failures === this.majority ? reject(error) : this.onError(error)),
        );
      }
    });
  }
}

const isRefusal = (vote: Error): boolean => vote instanceof ResourceLockedError;

async function votesAgainst(error: unknown): Promise<Error[]> {
  if (!(error instanceof ExecutionError)) throw error;
  const stats = await error.attempts.at(-1);
  return [...(stats?.votesAgainst.values() ?? [])];
}
