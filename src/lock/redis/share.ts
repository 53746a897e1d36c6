import type { Share, ShareClaim, Ticket } from '../store.js';
import { answerOf, LINE, TICKET_MS, type AttemptReply } from './line.js';
import type { RedisConnection } from '../../redis/redis-connection.js';
import { Script } from '../../redis/script.js';

/**
 * A pool is a sorted set of holders, each "units:ticket", scored by the end of its own lease on
 * Redis's clock. The member "used" keeps their total, negated so that it never looks expired.
 */
const POOL = `${LINE}
local pool = KEYS[1]
local units, limit, leaseMs = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local readersTogether = ARGV[4] == '1'
local now = math.floor(micros() / 1000)
local reopenedKey = root .. 'reopened:' .. string.sub(pool, #root + 1)

local function unitsOf(holder)
  return tonumber(string.match(holder, '^%d+'))
end

local function lease(holder, endsAt)
  if redis.call('ZADD', pool, endsAt, holder) == 1 then
    redis.call('ZINCRBY', pool, -unitsOf(holder), 'used')
  end
  if redis.call('PTTL', pool) < endsAt - now then redis.call('PEXPIRE', pool, endsAt - now) end
end

local function remove(holder)
  redis.call('ZREM', pool, holder)
  redis.call('ZINCRBY', pool, unitsOf(holder), 'used')
  if redis.call('ZCARD', pool) == 1 then redis.call('DEL', pool) end
end

-- The caller's entry and the end of its lease. After a downgrade, it is one of a single unit.
local function own()
  for _, holder in ipairs({units .. ':' .. ticket, '1:' .. ticket}) do
    local endsAt = redis.call('ZSCORE', pool, holder)
    if endsAt then return holder, tonumber(endsAt) end
  end
end

-- When a writer lets go, all readers that wait by then may skip the line, and so enter together.
local function free(holder)
  remove(holder)
  if not readersTogether or unitsOf(holder) < limit then return wakeFirst(pool) end
  if redis.call('EXISTS', lineOf(pool)) == 0 then return end
  redis.call('SET', reopenedKey, string.format('%.0f', (now + 1) * 1000), 'PX', ${TICKET_MS})
  wakeAll(pool)
end

for _, holder in ipairs(redis.call('ZRANGEBYSCORE', pool, 0, now)) do free(holder) end
`;

const ACQUIRE = new Script<AttemptReply>(`${POOL}
local used = -(tonumber(redis.call('ZSCORE', pool, 'used')) or 0)
local reopenedAt = tonumber(redis.call('GET', reopenedKey)) or 0
local skipsLine = units < limit and tonumber(since) <= reopenedAt
if used + units > limit or (not skipsLine and mustYield(pool)) then
  join(pool)
  local firstEnd = redis.call('ZRANGE', pool, 1, 1, 'WITHSCORES')[2]
  return {0, firstEnd and tonumber(firstEnd) - now or 0}
end
lease(units .. ':' .. ticket, now + leaseMs)
leaveLines()
if used + units < limit then wakeFirst(pool) end
return {1, nextFence(micros())}
`);

/** A step that only a present holder may take. It replies whether the caller was one. */
function asHolder(body: string): Script<0 | 1> {
  return new Script(`${POOL}
local holder, endsAt = own()
if not holder then return 0 end
${body}
return 1
`);
}

const EXTEND = asHolder('lease(holder, now + leaseMs)');
const RELEASE = asHolder('free(holder)');
const DOWNGRADE = asHolder(`free(holder); lease('1:' .. ticket, endsAt)`);
const WITHDRAW = new Script<null>(`${LINE} leaveLines(); wakeFirst(KEYS[1])`);

export function redisShare(
  redis: RedisConnection,
  root: string,
  { pool, units, limit, readersTogether }: Share,
  ticket: Ticket,
  leaseMs: number,
): ShareClaim {
  const keys = [root + pool, `${root}ticket:${ticket.id}`];
  const args = [units, limit, leaseMs, Number(readersTogether)];
  const release = RELEASE.with(keys, args);
  return {
    attempt: () => redis.runOrUndo(ACQUIRE.with(keys, args), release).then(answerOf),
    extend: () => redis.run(EXTEND.with(keys, args)).then(Boolean),
    downgrade: () => redis.run(DOWNGRADE.with(keys, args)).then(Boolean),
    withdraw: () => void redis.run(WITHDRAW.with(keys)).catch(() => {}),
    release: () => redis.runEventually(release).then(Boolean),
  };
}
