import { Script, type RedisConnection } from '../../redis/index.js';
import type { PermitAcquisition, PermitRequest, Waiter } from '../store.js';
import type { Keys } from './keys.js';
import { NEXT_FENCE, QUEUE_TTL_MS, toAttempt } from './mutex.js';
import { WAIT_QUEUE } from './wait-queue.js';

/**
 * The state is a sorted set of holders, each "permits:waiter", scored by the end of its lease on
 * Redis's clock. The member "used" keeps their total, negated so that it never looks expired.
 */
const HOLDERS = `${WAIT_QUEUE}
local reopenedAtKey, fenceKey = KEYS[4], KEYS[5]
local permits, limit, leaseMs = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local readWrite = ARGV[6] == '1'
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function permitsOf(holder)
  return tonumber(string.match(holder, '^%d+'))
end

local function setLease(holder, endsAt)
  if redis.call('ZADD', key, endsAt, holder) == 1 then
    redis.call('ZINCRBY', key, -permitsOf(holder), 'used')
  end
  if redis.call('PTTL', key) < endsAt - now then redis.call('PEXPIRE', key, endsAt - now) end
end

-- When a writer releases, all readers that wait by then may skip the queue, and so enter together.
local function release(holder)
  redis.call('ZREM', key, holder)
  redis.call('ZINCRBY', key, permitsOf(holder), 'used')
  if redis.call('ZCARD', key) == 1 then redis.call('DEL', key) end
  if not readWrite or permitsOf(holder) < limit then return wakeFirst(queue, '+inf') end
  if redis.call('EXISTS', queue) == 0 then return end
  redis.call('SET', reopenedAtKey, string.format('%.0f', (now + 1) * 1000), 'PX', ${QUEUE_TTL_MS})
  wakeAll()
end

for _, expired in ipairs(redis.call('ZRANGEBYSCORE', key, 0, now)) do release(expired) end
`;

/** Replies as the mutex's does. */
const ACQUIRE = new Script<number>(`${HOLDERS} ${NEXT_FENCE}
local used = -(tonumber(redis.call('ZSCORE', key, 'used')) or 0)
local reopenedAt = tonumber(redis.call('GET', reopenedAtKey)) or 0
local skipsQueue = permits < limit and tonumber(arrivedAt) <= reopenedAt
if used + permits > limit or (not skipsQueue and wakeFirst(queue, '(' .. arrivedAt)) then
  joinQueue()
  local firstEnd = redis.call('ZRANGE', key, 1, 1, 'WITHSCORES')[2]
  return firstEnd and now - tonumber(firstEnd) or 0
end
setLease(permits .. ':' .. waiter, now + leaseMs)
leaveQueue()
if used + permits < limit then wakeFirst(queue, '+inf') end
return nextFence(fenceKey)
`);

/** A step that only a holder may take. After a downgrade, the caller holds one permit. */
function asHolder(step: string): Script<0 | 1> {
  return new Script(`${HOLDERS}
for _, holder in ipairs({permits .. ':' .. waiter, '1:' .. waiter}) do
  local endsAt = tonumber(redis.call('ZSCORE', key, holder))
  if endsAt then
    ${step}
    return 1
  end
end
return 0`);
}

const RENEW = asHolder('setLease(holder, now + leaseMs)');
const RELEASE = asHolder('release(holder)');
const DOWNGRADE = asHolder(`release(holder); setLease('1:' .. waiter, endsAt)`);
const CANCEL = new Script<null>(`${WAIT_QUEUE} leaveQueue(); wakeFirst(queue, '+inf')`);

export function redisPermits(
  redis: RedisConnection,
  keys: Keys,
  { resource, permits, limit, readWrite }: PermitRequest,
  waiter: Waiter,
  leaseMs: number,
): PermitAcquisition {
  const scriptKeys = [
    ...keys.stateAndQueue(resource),
    keys.waiter(waiter.id),
    keys.reopenedAt(resource),
    keys.fence,
  ];
  const args = [keys.channelPrefix, waiter.id, permits, limit, leaseMs, Number(readWrite)];
  const release = RELEASE.with(scriptKeys, args);
  return {
    attempt: () => redis.runOrUndo(ACQUIRE.with(scriptKeys, args), release).then(toAttempt),
    renew: () => redis.run(RENEW.with(scriptKeys, args)).then(Boolean),
    downgrade: () => redis.run(DOWNGRADE.with(scriptKeys, args)).then(Boolean),
    cancel: () => redis.runInBackground(CANCEL.with(scriptKeys, args)),
    release: () => redis.runEventually(release).then(Boolean),
  };
}
