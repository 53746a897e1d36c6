// The two usual ways to sell a unit, on bare node:http and the service's own tables. Neither checks
// a token or its input, or keeps an idempotency record. A third route only parses and answers.
import { Redis } from 'ioredis';
import { createPool, type PoolConnection, type ResultSetHeader } from 'mysql2/promise';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import Redlock from 'redlock';

interface Order {
  items: [{ sku: string; quantity: number }];
  reference: string;
}

const pool = createPool({ uri: process.env.DATABASE_URL!, allowPublicKeyRetrieval: true });
const redis = new Redis(process.env.REDIS_URL!);
const redlock = new Redlock([redis as never], {
  retryCount: -1,
  retryDelay: 50,
  retryJitter: 50,
});

/** One transaction: `take` the units, and if that worked, write the ledger. */
async function sell(order: Order, take: (db: PoolConnection) => Promise<boolean>) {
  const [{ sku, quantity }] = order.items;
  const db = await pool.getConnection();
  try {
    await db.beginTransaction();
    const taken = await take(db);
    if (taken) {
      await db.query(
        `INSERT INTO stock_movement (sku, type, on_hand_delta, reserved_delta, reference, created_at)
          VALUES (?, 'deduction', ?, 0, ?, ?)`,
        [sku, -quantity, order.reference, Date.now()],
      );
    }
    await db.commit();
    return taken;
  } finally {
    db.release();
  }
}

async function underLock(order: Order): Promise<boolean> {
  const [{ sku, quantity }] = order.items;
  const lock = await redlock.acquire([`baseline:${sku}`], 60_000);
  return sell(order, async (db) => {
    const [rows] = await db.query('SELECT on_hand FROM stock_item WHERE sku = ?', [sku]);
    const left = (rows as [{ on_hand: number }])[0].on_hand - quantity;
    if (left >= 0) await db.query('UPDATE stock_item SET on_hand = ? WHERE sku = ?', [left, sku]);
    return left >= 0;
  }).finally(() => lock.release());
}

function conditionally(order: Order): Promise<boolean> {
  const [{ sku, quantity }] = order.items;
  return sell(order, async (db) => {
    const [{ affectedRows }] = await db.query<ResultSetHeader>(
      'UPDATE stock_item SET on_hand = on_hand - ? WHERE sku = ? AND on_hand >= ?',
      [quantity, sku, quantity],
    );
    return affectedRows === 1;
  });
}

const WAYS: Record<string, (order: Order) => Promise<boolean> | boolean> = {
  '/lock': underLock,
  '/update': conditionally,
  '/answer': (order) => order.items.length > 0,
};

createServer(async (request, response) => {
  if (request.method === 'GET') return void response.end();
  const way = WAYS[request.url!]!;
  const status = await json(request)
    .then((order) => way(order as Order))
    .then(
      (sold) => (sold ? 201 : 409),
      () => 500,
    );
  response.writeHead(status, { 'content-type': 'application/json' }).end('{}');
}).listen(Number(process.env.PORT), '127.0.0.1');
