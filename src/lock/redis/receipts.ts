import { randomUUID } from 'node:crypto';
import { WAKING } from './line.js';
import { Script } from '../../redis/script.js';

/** How long Redis remembers that it made a change. */
export const RECEIPT_MS = 60_000;

export const newReceiptKey = (root: string): string => `${root}receipt:${randomUUID()}`;

/**
 * A change that takes effect once however often it is sent: a repeat gets the first one's reply.
 * Its keys are the one to change, known to the body as `key`, and a new receipt key.
 */
export function onceOnly(body: string): Script<number> {
  return new Script(`
local key, receipt = KEYS[1], KEYS[2]
local root = string.match(receipt, '^(.*)receipt:')
${WAKING}
local function change()
${body}
end

local earlier = redis.call('GET', receipt)
if earlier then return tonumber(earlier) end
local reply = change()
redis.call('SET', receipt, reply, 'PX', ${RECEIPT_MS})
return reply
`);
}
