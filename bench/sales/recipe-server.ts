// The usual recipe for a flash sale, on bare node:http. One Redis script checks the key, the window,
// the quota and the customer's limit, and queues the order. The buyer is answered then, and a worker
// copies the queue to the database in batches. It checks no token and no input, and takes no stock.
import { Redis } from 'ioredis';
import { createPool } from 'mysql2/promise';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

interface Order {
  items: [{ sku: string; quantity: number; flashSaleId: number }];
  customer: string;
}

const QUEUE = 'orders';
const BATCH = 1000;
const IDLE_MS = 10;

const SELL = `
local sale, bought, keys, queue = unpack(KEYS)
local key, customer, quantity, sku = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4]
if redis.call('SISMEMBER', keys, key) == 1 then return 201 end
local terms = redis.call('HMGET', sale, 'startsAt', 'endsAt', 'remaining', 'perCustomer')
if not terms[1] then return 404 end
local now = redis.call('TIME')[1] * 1000
if now < tonumber(terms[1]) or now >= tonumber(terms[2]) then return 409 end
if quantity > tonumber(terms[3]) then return 409 end
if (redis.call('HGET', bought, customer) or 0) + quantity > tonumber(terms[4]) then return 409 end
redis.call('HINCRBY', sale, 'remaining', -quantity)
redis.call('HINCRBY', bought, customer, quantity)
redis.call('SADD', keys, key)
redis.call('RPUSH', queue, cjson.encode({key, customer, sku, quantity}))
return 201`;

const pool = createPool({ uri: process.env.DATABASE_URL!, allowPublicKeyRetrieval: true });
const redis = new Redis(process.env.REDIS_URL!, {
  enableAutoPipelining: true,
  maxRetriesPerRequest: 0,
  scripts: { sell: { lua: SELL, numberOfKeys: 4 } },
}) as Redis & { sell(...args: (string | number)[]): Promise<number> };
redis.on('error', console.error);

function sell(key: string, { items: [line], customer }: Order): Promise<number> {
  const sale = `sale:${line.flashSaleId}`;
  const keys = [sale, `${sale}:bought`, `${sale}:keys`, QUEUE];
  return redis.sell(...keys, key, customer, line.quantity, line.sku);
}

/** Orders leave the queue only after their commit, and a second copy of one is ignored. */
async function storeBatch(): Promise<void> {
  const orders = await redis.lrange(QUEUE, 0, BATCH - 1);
  if (orders.length === 0) return sleep(IDLE_MS);
  await pool.query(
    'INSERT IGNORE INTO recipe_order (idempotency_key, customer, sku, quantity) VALUES ?',
    [orders.map((order) => JSON.parse(order))],
  );
  await redis.ltrim(QUEUE, orders.length, -1);
}

createServer(async (request, response) => {
  if (request.method === 'GET') return void response.end();
  const status = await json(request)
    .then((order) => sell(request.headers['idempotency-key'] as string, order as Order))
    .catch(() => 503);
  response.writeHead(status, { 'content-type': 'application/json' }).end('{}');
}).listen(Number(process.env.PORT), '127.0.0.1');

while (process.env.STORES_ORDERS) await storeBatch().catch(() => sleep(IDLE_MS));
