import type { Claim, SemaphoreState, Ticket } from '../store.js';
import { answerOf, LEAVE_LINE, LINE, type AttemptReply } from './line.js';
import { newReceiptKey, onceOnly, RECEIPT_MS } from './receipts.js';
import type { RedisConnection } from '../../redis/redis-connection.js';
import { Script } from '../../redis/script.js';

const TRY_SET = onceOnly(`
local permits = ARGV[1]
if not redis.call('SET', key, permits, 'NX') then return 0 end
wakeAll(key)
return 1
`);

const GIVE = onceOnly(`
local permits = ARGV[1]
local available = redis.call('INCRBY', key, permits)
wakeAll(key)
return available
`);

const TAKING = `${LINE}
local key, permits = KEYS[1], tonumber(ARGV[1])
local receipt = root .. 'receipt:' .. ticket
local earlier = tonumber(redis.call('GET', receipt))
`;

const TAKE = new Script<AttemptReply>(`${TAKING}
if earlier then return {0, 0} end
if (tonumber(redis.call('GET', key)) or 0) < permits then
  join(key)
  return {0, 0}
end
local left = redis.call('DECRBY', key, permits)
redis.call('SET', receipt, left, 'PX', ${RECEIPT_MS})
leaveLines()
return {1, left}
`);

/** Undoes a take if it happened. The receipt of -1 stops one that is still on its way. */
const UNDO = new Script<null>(`${TAKING}
redis.call('SET', receipt, -1, 'PX', ${RECEIPT_MS})
leaveLines()
if earlier and earlier >= 0 then
  redis.call('INCRBY', key, permits)
  wakeAll(key)
end
`);

export function redisSemaphore(redis: RedisConnection, root: string, name: string): SemaphoreState {
  const key = `${root}semaphore:${name}`;
  const change = (script: Script<number>, permits: number): Promise<number> =>
    redis.runWithRetry(script.with([key, newReceiptKey(root)], [permits]));

  function take(permits: number, ticket: Ticket): Claim {
    const keys = [key, `${root}ticket:${ticket.id}`];
    const undo = UNDO.with(keys, [permits]);
    return {
      attempt: () => redis.runOrUndo(TAKE.with(keys, [permits]), undo).then(answerOf),
      withdraw: () => void redis.run(LEAVE_LINE.with(keys)).catch(() => {}),
      release: () => redis.runEventually(undo).then(() => true),
    };
  }

  return {
    trySet: async (permits) => (await change(TRY_SET, permits)) === 1,
    give: (permits) => change(GIVE, permits),
    available: async () => Number(await redis.run((client) => client.get(key))),
    delete: async () => void (await redis.run((client) => client.del(key))),
    take,
  };
}
