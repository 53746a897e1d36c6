/** How long a place in line lasts without a new attempt: the most that a frozen waiter costs. */
const TICKET_MS = 1000;
/** After this long without a grant, the server's clock alone keeps the fence rising. */
const FENCE_MS = 24 * 60 * 60 * 1000;

/**
 * The start of every script that waits or wakes. Its last key is the caller's ticket.
 *
 * A line is a sorted set of tickets, oldest first. A ticket counts while its own key lives.
 * Each process listens on one channel for good, so there is no moment between a refusal and a
 * subscription in which a wake-up could be missed.
 */
export const LINE = `
local ticketKey = KEYS[#KEYS]
local root, ticket = string.match(ticketKey, '^(.*)ticket:(.*)$')
local since, waits = string.match(ticket, '^%x+:(%d+):(%d)')
since, waits = tonumber(since), waits == '1'

local function lineOf(key)
  return root .. 'line:' .. string.sub(key, #root + 1)
end

local function first(key)
  while true do
    local head = redis.call('ZRANGE', lineOf(key), 0, 0, 'WITHSCORES')
    if not head[1] then return nil, math.huge end
    if redis.call('EXISTS', root .. 'ticket:' .. head[1]) == 1 then
      return head[1], tonumber(head[2])
    end
    redis.call('ZREM', lineOf(key), head[1])
  end
end

-- False if nobody listens: the waiter's process is gone.
local function wake(waiter)
  return redis.call('PUBLISH', root .. 'wake:' .. string.match(waiter, '^%x+'), waiter) > 0
end

-- Wakes the first in line if it came before the given time, and says whether there was one.
local function wakeFirst(key, before)
  while true do
    local waiter, came = first(key)
    if came >= (before or math.huge) then return false end
    if wake(waiter) then return true end
    redis.call('ZREM', lineOf(key), waiter)
  end
end

local function join(key)
  if not waits then return end
  redis.call('SET', ticketKey, '', 'PX', ${TICKET_MS})
  redis.call('ZADD', lineOf(key), since, ticket)
  redis.call('PEXPIRE', lineOf(key), ${TICKET_MS})
end

local function leaveLines()
  redis.call('DEL', ticketKey)
end

-- Starting from the clock keeps the fence rising after a flush or a restart.
local function nextFence(atLeast)
  local time = redis.call('TIME')
  local last = tonumber(redis.call('GET', root .. 'fence')) or 0
  local fence = math.max(last + 1, time[1] * 1000000 + time[2], atLeast or 0)
  redis.call('SET', root .. 'fence', string.format('%.0f', fence), 'PX', ${FENCE_MS})
  return fence
end
`;
