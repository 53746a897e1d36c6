import { startMysql, startRedis, type Env } from '../../scripts/harness/index.js';
import type { Context, Row, Suite } from '../support/index.js';
import { startGeneratedShop, type GeneratedShop } from './generated-shop.js';
import { GROWTH_METHOD, measureGrowth } from './growth.js';
import { measureNeighbours, NEIGHBOURS_METHOD } from './neighbours.js';
import { announce } from './requests.js';
import { measureUnderWrites, UNDER_WRITES_METHOD } from './under-writes.js';
import { measureWideRoot, WIDE_ROOT_METHOD } from './wide-root.js';

async function startShop(context: Context, size: number, env: Env): Promise<GeneratedShop> {
  const shop = await startGeneratedShop(context, size, env);
  await announce(shop);
  return shop;
}

async function onSqlite(context: Context): Promise<Row[]> {
  const small = await startShop(context, 10_000, {});
  return measureGrowth(context, 'SQLite', [small, await startShop(context, 100_000, {})]);
}

async function onMysql(context: Context): Promise<Row[]> {
  const [mysql, redis] = [await context.own(startMysql()), await context.own(startRedis())];
  const name = mysql.flavor === 'mariadb' ? 'MariaDB' : 'MySQL';
  const start = async (size: number): Promise<GeneratedShop> =>
    startShop(context, size, {
      DATABASE_URL: await mysql.createDatabase(),
      REDIS_URL: redis.url,
      KEY_PREFIX: `${crypto.randomUUID()}:`,
    });
  const large = await start(100_000);
  const rows: Row[] = [];
  if (context.wants('mysql')) {
    rows.push(...(await measureGrowth(context, name, [await start(10_000), large])));
  }
  if (context.wants('writes')) rows.push(...(await measureUnderWrites(context, name, large)));
  if (context.wants('neighbours')) rows.push(...(await measureNeighbours(context, name, large)));
  if (context.wants('wide')) rows.push(...(await measureWideRoot(name, large)));
  return rows;
}

export const suite: Suite = {
  title: 'Product lists',
  async run(context) {
    const rows = context.wants('sqlite') ? await onSqlite(context) : [];
    if (['mysql', 'writes', 'neighbours', 'wide'].some((part) => context.wants(part))) {
      rows.push(...(await onMysql(context)));
    }
    const methods = [GROWTH_METHOD, UNDER_WRITES_METHOD, NEIGHBOURS_METHOD, WIDE_ROOT_METHOD];
    return { method: methods.join('\n\n'), rows };
  },
};
