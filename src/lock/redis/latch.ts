import { Script, type RedisConnection } from '../../redis/index.js';
import type { Acquisition, LatchState, Waiter } from '../store.js';
import type { Keys } from './keys.js';
import { toAttempt } from './mutex.js';
import { deduplicated, LEAVE_QUEUE, WAIT_QUEUE } from './wait-queue.js';

// A closed latch is a hash of its count and its round. An open one has no key.

const trySet = deduplicated(`
if redis.call('EXISTS', key) == 1 then return 0 end
redis.call('HSET', key, 'count', ARGV[3], 'round', ARGV[4])
return 1`);

const OPEN = `
redis.call('DEL', key)
wakeAll()
return 0`;

const open = deduplicated(OPEN);

const countDown = deduplicated(`
local count = redis.call('HINCRBY', key, 'count', -1)
if count > 0 then return count end
${OPEN}`);

const WAIT = new Script<number>(`${WAIT_QUEUE}
if redis.call('HGET', key, 'round') == ARGV[3] then
  joinQueue()
  return 0
end
leaveQueue()
return 1`);

export function redisLatch(redis: RedisConnection, keys: Keys, name: string): LatchState {
  const resource = `latch:${name}`;
  const [key, queue] = keys.stateAndQueue(resource);

  function wait(round: string, waiter: Waiter): Acquisition {
    const scriptKeys = [key, queue, keys.waiter(waiter.id)];
    const args = [keys.channelPrefix, waiter.id, round];
    return {
      attempt: () => redis.run(WAIT.with(scriptKeys, args)).then(toAttempt),
      cancel: () => redis.runInBackground(LEAVE_QUEUE.with(scriptKeys, args)),
      release: () => Promise.resolve(true),
    };
  }

  return {
    trySet: (count, round) =>
      redis.runWithRetry(trySet(keys, resource, count, round)).then(Boolean),
    countDown: () => redis.runWithRetry(countDown(keys, resource)),
    async read() {
      const [count, round] = await redis.run((client) => client.hmget(key, 'count', 'round'));
      return round ? { count: Number(count), round } : undefined;
    },
    delete: async () => void (await redis.runWithRetry(open(keys, resource))),
    wait,
  };
}
