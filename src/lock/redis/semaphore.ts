import { Script, type RedisConnection } from '../../redis/index.js';
import type { Acquisition, SemaphoreState, Waiter } from '../store.js';
import type { Keys } from './keys.js';
import { DEDUP_TTL_MS, deduplicated, LEAVE_QUEUE, WAIT_QUEUE } from './wait-queue.js';

const trySet = deduplicated(`
if not redis.call('SET', key, ARGV[3], 'NX') then return 0 end
wakeAll()
return 1`);

const give = deduplicated(`
local available = redis.call('INCRBY', key, ARGV[3])
wakeAll()
return available`);

/** Replies the permits that are left, or -1 if it took none. */
const TAKE = new Script<number>(`${WAIT_QUEUE}
local dedupKey, permits = KEYS[4], tonumber(ARGV[3])
if redis.call('EXISTS', dedupKey) == 1 then return -1 end
if (tonumber(redis.call('GET', key)) or 0) < permits then
  joinQueue()
  return -1
end
redis.call('SET', dedupKey, 'taken', 'PX', ${DEDUP_TTL_MS})
leaveQueue()
return redis.call('DECRBY', key, permits)`);

/** Undoes a take if it has happened, and stops one that is still on its way. */
const UNDO = new Script<null>(`${WAIT_QUEUE}
local dedupKey, permits = KEYS[4], ARGV[3]
leaveQueue()
if redis.call('SET', dedupKey, 'undone', 'PX', ${DEDUP_TTL_MS}, 'GET') == 'taken' then
  redis.call('INCRBY', key, permits)
  wakeAll()
end`);

export function redisSemaphore(redis: RedisConnection, keys: Keys, name: string): SemaphoreState {
  const resource = `semaphore:${name}`;
  const [key, queue] = keys.stateAndQueue(resource);

  function take(permits: number, waiter: Waiter): Acquisition {
    const scriptKeys = [key, queue, keys.waiter(waiter.id), keys.dedup(waiter.id)];
    const args = [keys.channelPrefix, waiter.id, permits];
    const undo = UNDO.with(scriptKeys, args);
    return {
      async attempt() {
        const left = await redis.runOrUndo(TAKE.with(scriptKeys, args), undo);
        return left >= 0 ? { granted: true, value: left } : { granted: false };
      },
      cancel: () => redis.runInBackground(LEAVE_QUEUE.with(scriptKeys, args)),
      release: () => redis.runEventually(undo).then(() => true),
    };
  }

  return {
    trySet: (permits) => redis.runWithRetry(trySet(keys, resource, permits)).then(Boolean),
    give: (permits) => redis.runWithRetry(give(keys, resource, permits)),
    available: async () => Number(await redis.run((client) => client.get(key))),
    delete: async () => void (await redis.run((client) => client.del(key))),
    take,
  };
}
