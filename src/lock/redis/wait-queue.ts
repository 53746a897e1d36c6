import { randomUUID } from 'node:crypto';
import { Script, type Command } from '../../redis/index.js';
import type { Keys } from './keys.js';
import { QUEUE_TTL_MS, WAKE_FIRST } from './mutex.js';

/**
 * The start of the scripts of permits, semaphores and latches. Their wait queues work as the
 * mutex's does, and they get
 *   KEYS: the state, its queue, the caller's own key, and then their own
 *   ARGV: the channel prefix, the waiter's id, and then their own
 */
export const WAIT_QUEUE = `${WAKE_FIRST}
local key, queue, waiterKey, waiter = KEYS[1], KEYS[2], KEYS[3], ARGV[2]
local arrivedAt, flags = string.match(waiter, ':(%d+):(%u*)$')

local function keepQueueIfFirst()
  if redis.call('ZRANK', queue, waiter) == 0 then redis.call('PEXPIRE', queue, '${QUEUE_TTL_MS}') end
end

local function joinQueue()
  if not string.find(flags, 'W') then return end
  redis.call('SET', waiterKey, '', 'PX', '${QUEUE_TTL_MS}')
  redis.call('ZADD', queue, arrivedAt, waiter)
  keepQueueIfFirst()
end

local function leaveQueue()
  keepQueueIfFirst()
  if redis.call('ZREM', queue, waiter) == 1 then redis.call('DEL', waiterKey) end
end

local function wakeAll()
  for _, each in ipairs(redis.call('ZRANGE', queue, 0, -1)) do
    if redis.call('PUBLISH', channelOf(each), each) == 0 then redis.call('ZREM', queue, each) end
  end
end
`;

/** For a queue whose waiters are all woken together, so that there is no turn to pass on. */
export const LEAVE_QUEUE = new Script<null>(`${WAIT_QUEUE} leaveQueue()`);

/** How long Redis remembers that it made a change. */
export const DEDUP_TTL_MS = 60_000;

type Change = (keys: Keys, resource: string, ...args: (string | number)[]) => Command<number>;

/** A change that takes effect once however often it is sent: a repeat gets the first reply. */
export function deduplicated(body: string): Change {
  const script = new Script<number>(`${WAIT_QUEUE}
local function change() ${body} end
local reply = tonumber(redis.call('GET', KEYS[3]))
if reply then return reply end
reply = change()
redis.call('SET', KEYS[3], reply, 'PX', ${DEDUP_TTL_MS})
return reply`);
  return (keys, resource, ...args) => {
    const scriptKeys = [...keys.stateAndQueue(resource), keys.dedup(randomUUID())];
    return script.with(scriptKeys, [keys.channelPrefix, '', ...args]);
  };
}
