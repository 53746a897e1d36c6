import { LINE, type AttemptReply } from './line.js';
import { Script } from '../../redis/script.js';

// In each script, the keys are the locks and then the caller's ticket.

/** Takes every lock or none. */
export const ACQUIRE = new Script<AttemptReply>(`${LINE}
local owner, leaseMs = ARGV[1], ARGV[2]
local contested, blocked, retryInMs = false, false, 0
for i = 1, #KEYS - 1 do
  if redis.call('EXISTS', KEYS[i], lineOf(KEYS[i])) > 0 then
    contested = true
    local ttl = redis.call('PTTL', KEYS[i])
    if ttl ~= -2 or mustYield(KEYS[i]) then
      join(KEYS[i])
      blocked, retryInMs = true, math.max(retryInMs, ttl + 1)
    end
  end
end
if blocked then return {0, retryInMs} end

for i = 1, #KEYS - 1 do redis.call('SET', KEYS[i], owner, 'PX', leaseMs) end
if contested then leaveLines() end
return {1, nextFence(micros())}
`);

export const EXTEND = new Script<0 | 1>(`
local owner, leaseMs = ARGV[1], ARGV[2]
for i = 1, #KEYS - 1 do
  if redis.call('GET', KEYS[i]) ~= owner then return 0 end
end
for i = 1, #KEYS - 1 do redis.call('PEXPIRE', KEYS[i], leaseMs) end
return 1
`);

/** Deletes the locks that are still the owner's, and replies whether all were. */
export const RELEASE = new Script<0 | 1>(`${LINE}
local owner = ARGV[1]
local all = 1
for i = 1, #KEYS - 1 do
  if redis.call('GET', KEYS[i]) == owner then
    redis.call('DEL', KEYS[i])
    wakeFirst(KEYS[i])
  else
    all = 0
  end
end
return all
`);

/** Leaves the lines, and passes on a turn that may have been ours. */
export const WITHDRAW = new Script<null>(`${LINE}
leaveLines()
for i = 1, #KEYS - 1 do
  if redis.call('EXISTS', KEYS[i]) == 0 then wakeFirst(KEYS[i]) end
end
`);

/** Tells a member of a quorum what the others decided: the caller holds, with this fence. */
export const CONFIRM = new Script<number>(`${LINE}
local fence = ARGV[1]
leaveLines()
return nextFence(fence)
`);
