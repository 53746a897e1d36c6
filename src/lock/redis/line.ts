import type { Answer } from '../store.js';
import { Script } from '../../redis/script.js';

/** How long a place in line lasts without a new attempt: the most that a frozen waiter costs. */
export const TICKET_MS = 1000;
/** After this long without a grant, the server's clock alone keeps the fence rising. */
const FENCE_MS = 24 * 60 * 60 * 1000;

/** An attempt's reply: the grant's value, or when to ask again (0 if unknown). */
export type AttemptReply = [granted: 0 | 1, detail: number];

export function answerOf([granted, detail]: AttemptReply): Answer {
  return granted ? { granted: true, value: detail } : { granted: false, retryInMs: detail };
}

/**
 * Lua for waking waiters. The script defines `root`, the prefix of all our keys, before it.
 *
 * A line is a sorted set of tickets, oldest first. A ticket counts while its own key lives.
 * Each process listens on one channel for good, so there is no moment between a refusal and a
 * subscription in which a wake-up could be missed.
 */
export const WAKING = `
local function lineOf(key)
  return root .. 'line:' .. string.sub(key, #root + 1)
end

-- Drops the waiter instead if it has lapsed, or if nobody listens because its process is gone.
local function wake(key, waiter)
  local channel = root .. 'wake:' .. string.match(waiter, '^%x+')
  if redis.call('EXISTS', root .. 'ticket:' .. waiter) == 1
    and redis.call('PUBLISH', channel, waiter) > 0 then return true end
  redis.call('ZREM', lineOf(key), waiter)
  return false
end

-- Wakes the first in line, and returns it, unless it came at or after the given time.
local function wakeFirst(key, before)
  while true do
    local first =
      redis.call('ZRANGEBYSCORE', lineOf(key), '0', before or '+inf', 'LIMIT', '0', '1')[1]
    if not first or wake(key, first) then return first end
  end
end

local function wakeAll(key)
  for _, waiter in ipairs(redis.call('ZRANGE', lineOf(key), 0, -1)) do wake(key, waiter) end
end
`;

/** The start of every script that acts for a ticket. Its last key is that ticket's. */
export const LINE = `
local ticketKey = KEYS[#KEYS]
local root, ticket, since, flags = string.match(ticketKey, '^(.-)ticket:(%x+:(%d+):(%u*))$')
${WAKING}
-- Whether it is another's turn. Waking that waiter is also how we learn that it is alive.
local function mustYield(key)
  local first = wakeFirst(key, '(' .. since)
  return first and not (string.find(flags, 'N') and string.find(first, 'S'))
end

local function join(key)
  if not string.find(flags, 'W') then return end
  redis.call('SET', ticketKey, '', 'PX', ${TICKET_MS})
  redis.call('ZADD', lineOf(key), since, ticket)
  redis.call('PEXPIRE', lineOf(key), ${TICKET_MS})
end

local function leaveLines()
  if redis.call('DEL', ticketKey) == 0 then return end
  for i = 1, #KEYS - 1 do redis.call('ZREM', lineOf(KEYS[i]), ticket) end
end

-- As text, which Redis takes much faster than a Lua number.
local function micros()
  local time = redis.call('TIME')
  return time[1] .. string.sub('00000' .. time[2], -6)
end

-- Starting from the clock keeps the fence rising after a flush or a restart.
local function nextFence(atLeast)
  local key = root .. 'fence'
  local last = redis.call('SET', key, atLeast, 'PX', '${FENCE_MS}', 'GET')
  local fence = tonumber(atLeast)
  if not last or tonumber(last) < fence then return fence end
  redis.call('SET', key, last, 'KEEPTTL')
  return redis.call('INCR', key)
end
`;

/** Leaves a line in which nobody waits for a turn, since all are woken together. */
export const LEAVE_LINE = new Script<null>(`${LINE} leaveLines()`);
