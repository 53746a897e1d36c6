// The mutex on one Redis master, with all of its Lua.
//
// A held lock is a key whose value is the holder's owner token, and whose expiry is the lease.
// Beside it is a wait queue: a sorted set of waiter ids, `process:arrivedAt:flags`, oldest first.
//
// Every script here gets
//   KEYS: the fence counter, the waiter's key, and then a lock and its queue for each name
//   ARGV: the channel prefix, the waiter's id, the owner token, and perhaps the lease in ms
import { Script, type Command, type RedisConnection } from '../../redis/index.js';
import { HAND_OVER_LEASE_MS, type Attempt, type LeasedAcquisition, type Waiter } from '../store.js';
import type { Keys } from './keys.js';

/**
 * Only the first waiter's attempts keep a queue from expiring. If that waiter freezes, the queue
 * is gone after this long, and the others join a new one, in the same order, at their next attempt.
 */
export const QUEUE_TTL_MS = 1000;
export const FENCE_TTL_MS = 24 * 60 * 60 * 1000;

/** The server's time in microseconds, so tokens rise even after Redis has lost the counter. */
export const NEXT_FENCE = `
local function nextFence(key)
  local time = redis.call('TIME')
  local now = time[1] .. string.sub('00000' .. time[2], -6)
  local last = redis.call('SET', key, now, 'PX', '${FENCE_TTL_MS}', 'GET')
  local fence = tonumber(now)
  if not last or tonumber(last) < fence then return fence end
  redis.call('SET', key, last, 'KEEPTTL')
  return redis.call('INCR', key)
end`;

/**
 * Wakes the first waiter, if it arrived before the given time, and returns it. A process subscribes
 * once, on the master of these keys, so a waiter whose channel has no subscriber is dead and is
 * dropped. If it was only reconnecting, it joins again at its next attempt.
 */
export const WAKE_FIRST = `
local function channelOf(waiter)
  return ARGV[1] .. string.match(waiter, '^%x+')
end

local function wakeFirst(queue, before)
  while true do
    local first = redis.call('ZRANGEBYSCORE', queue, '0', before, 'LIMIT', '0', '1')[1]
    if not first or redis.call('PUBLISH', channelOf(first), first) > 0 then return first end
    redis.call('ZREM', queue, first)
  end
end`;

/** Takes all the locks or none. Replies the fencing token, or else minus the ms until a lease ends. */
export const ACQUIRE = `${NEXT_FENCE} ${WAKE_FIRST}
local waiter, ownerToken, leaseMs = ARGV[2], ARGV[3], ARGV[4]
local contended, refused, retryInMs = false, false, 0

for i = 3, #KEYS, 2 do
  local lock, queue = KEYS[i], KEYS[i + 1]
  if redis.call('EXISTS', lock, queue) > 0 then
    contended = true
    local arrivedAt, flags = string.match(waiter, ':(%d+):(%u*)$')
    local owner = redis.call('GET', lock)
    -- A free lock is kept for an earlier waiter. But one that wants several names (S) may be
    -- waiting for a lock that a nested caller (N) holds, so the nested caller goes first.
    local earlier = not owner and wakeFirst(queue, '(' .. arrivedAt)
    local mustYield = earlier and not (string.find(flags, 'N') and string.find(earlier, 'S'))
    -- The owner is the caller if the lock was handed over to it.
    if mustYield or (owner and owner ~= ownerToken) then
      refused, retryInMs = true, math.max(retryInMs, redis.call('PTTL', lock) + 1)
      if string.find(flags, 'W') then
        redis.call('ZADD', queue, arrivedAt, waiter)
        redis.call('SET', KEYS[2], '', 'PX', '${QUEUE_TTL_MS}')
      end
    end
    if redis.call('ZRANK', queue, waiter) == 0 then redis.call('PEXPIRE', queue, '${QUEUE_TTL_MS}') end
  end
end
if refused then return -retryInMs end

for i = 3, #KEYS, 2 do
  redis.call('SET', KEYS[i], ownerToken, 'PX', leaseMs)
  if contended then redis.call('ZREM', KEYS[i + 1], waiter) end
end
return nextFence(KEYS[1])`;

/** Replies 1 if all the locks were still the caller's. */
export const RENEW = `
local ownerToken, leaseMs = ARGV[3], ARGV[4]
for i = 3, #KEYS, 2 do
  if redis.call('GET', KEYS[i]) ~= ownerToken then return 0 end
end
for i = 3, #KEYS, 2 do redis.call('PEXPIRE', KEYS[i], leaseMs) end
return 1`;

/**
 * Frees a lock and wakes the first waiter. If that one accepts a hand-over (H), it is made the
 * holder here, which saves it a round trip.
 */
const UNLOCK = `${NEXT_FENCE} ${WAKE_FIRST}
local function unlock(lock, queue)
  redis.call('DEL', lock, KEYS[2])
  local first = redis.call('ZRANGE', queue, '0', '0')[1]
  if not first then return end
  if not string.find(first, 'H') or redis.call('PUBSUB', 'NUMSUB', channelOf(first))[2] == 0 then
    return wakeFirst(queue, '+inf')
  end
  redis.call('SET', lock, first, 'PX', '${HAND_OVER_LEASE_MS}')
  redis.call('ZREM', queue, first)
  redis.call('PEXPIRE', queue, '${QUEUE_TTL_MS}')
  redis.call('PUBLISH', channelOf(first), string.format('%s %.0f', first, nextFence(KEYS[1])))
end`;

/** Frees the locks that are still the caller's, and replies 1 if all were. */
export const RELEASE = `${UNLOCK}
local ownerToken, ownedAll = ARGV[3], 1
for i = 3, #KEYS, 2 do
  if redis.call('GET', KEYS[i]) == ownerToken then unlock(KEYS[i], KEYS[i + 1]) else ownedAll = 0 end
end
return ownedAll`;

/** Leaves the queues, and passes on a turn or a lock that the caller got without learning of it. */
export const CANCEL = `${UNLOCK}
local waiter, ownerToken = ARGV[2], ARGV[3]
redis.call('DEL', KEYS[2])
for i = 3, #KEYS, 2 do
  redis.call('ZREM', KEYS[i + 1], waiter)
  local owner = redis.call('GET', KEYS[i])
  if not owner or owner == ownerToken then unlock(KEYS[i], KEYS[i + 1]) end
end`;

export function toAttempt(reply: number): Attempt {
  return reply > 0 ? { granted: true, value: reply } : { granted: false, retryInMs: -reply };
}

const acquire = new Script<number>(ACQUIRE);
const renew = new Script<0 | 1>(RENEW);
const release = new Script<0 | 1>(RELEASE);
const cancel = new Script<null>(CANCEL);

export function mutexKeys(keys: Keys, names: string[], waiter: Waiter): string[] {
  const list = [keys.fence, keys.waiter(waiter.id)];
  for (const name of names) list.push(...keys.stateAndQueue(`mutex:${name}`));
  return list;
}

export function redisMutex(
  redis: RedisConnection,
  keys: Keys,
  names: string[],
  waiter: Waiter,
  leaseMs: number,
): LeasedAcquisition {
  const scriptKeys = mutexKeys(keys, names, waiter);
  // A waiter's id is unique and is used for one hold at most, so it is also the owner token.
  const args = [keys.channelPrefix, waiter.id, waiter.id];
  const undo: Command<null> = (client) => cancel.with(scriptKeys, args)(client);
  return {
    attempt: () =>
      redis.runOrUndo(acquire.with(scriptKeys, [...args, leaseMs]), undo).then(toAttempt),
    renew: () => redis.run(renew.with(scriptKeys, [...args, leaseMs])).then(Boolean),
    release: () => redis.runEventually(release.with(scriptKeys, args)).then(Boolean),
    cancel: () => redis.runInBackground(undo),
  };
}
