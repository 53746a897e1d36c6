import type { Claim, LatchState, Ticket } from '../store.js';
import { answerOf, LEAVE_LINE, LINE, type AttemptReply } from './line.js';
import { newReceiptKey, onceOnly } from './receipts.js';
import type { RedisConnection } from '../../redis/redis-connection.js';
import { Script } from '../../redis/script.js';

// A closed latch is a hash of its count and its round. An open one has no key.

const TRY_SET = onceOnly(`
local count, round = ARGV[1], ARGV[2]
if redis.call('EXISTS', key) == 1 then return 0 end
redis.call('HSET', key, 'count', count, 'round', round)
return 1
`);

const OPENING = `
redis.call('DEL', key)
wakeAll(key)
return 0
`;

const OPEN = onceOnly(OPENING);

const COUNT_DOWN = onceOnly(`
local count = redis.call('HINCRBY', key, 'count', -1)
if count > 0 then return count end
${OPENING}`);

const PASS = new Script<AttemptReply>(`${LINE}
local key, round = KEYS[1], ARGV[1]
if redis.call('HGET', key, 'round') == round then
  join(key)
  return {0, 0}
end
leaveLines()
return {1, 0}
`);

export function redisLatch(redis: RedisConnection, root: string, name: string): LatchState {
  const key = `${root}latch:${name}`;
  const change = (script: Script<number>, ...args: (string | number)[]): Promise<number> =>
    redis.runWithRetry(script.with([key, newReceiptKey(root)], args));

  function pass(round: string, ticket: Ticket): Claim {
    const keys = [key, `${root}ticket:${ticket.id}`];
    return {
      attempt: () => redis.run(PASS.with(keys, [round])).then(answerOf),
      withdraw: () => void redis.run(LEAVE_LINE.with(keys)).catch(() => {}),
      release: () => Promise.resolve(true),
    };
  }

  return {
    trySet: async (count, round) => (await change(TRY_SET, count, round)) === 1,
    countDown: () => change(COUNT_DOWN),
    async read() {
      const [count, round] = await redis.run((client) => client.hmget(key, 'count', 'round'));
      return round ? { count: Number(count), round } : undefined;
    },
    delete: async () => void (await change(OPEN)),
    pass,
  };
}
