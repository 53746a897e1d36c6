import { setTimeout as sleep } from 'node:timers/promises';
import type { RedisServer } from '../../scripts/harness/index.js';
import { startExample } from '../../test/lock/support/example.js';
import { median, type Context, type Row } from '../support/index.js';

const LEASE_MS = 2000;

/** Two copies of the coordination example, driven over HTTP. */
export async function example(context: Context, redis: RedisServer): Promise<Row[]> {
  const env = { REDIS_URL: redis.url, LOCK_WATCHDOG_MS: String(LEASE_MS) };
  const [a, b] = await Promise.all([
    context.own(startExample(env)),
    context.own(startExample(env)),
  ]);

  const stays: { enteredAt: number; leftAt: number; port: number }[] = [];
  await Promise.all(
    [a, b].map(async ({ get, port }) => {
      for (let turn = 0; turn < 100; turn++)
        stays.push({ ...(await get('/hello?holdMs=10')), port });
    }),
  );
  stays.sort((x, y) => x.enteredAt - y.enteredAt);
  const handOvers = stays.slice(1).flatMap((stay, i) => {
    const previous = stays[i]!;
    return stay.port === previous.port ? [] : stay.enteredAt - previous.leftAt;
  });

  const doomed = a.get('/hello?holdMs=60000').catch(() => {});
  while (!(await redis.command('EXISTS', 'example:lock:mutex:hello'))) await sleep(1);
  const heir = b.get('/hello');
  const killedAt = Date.now();
  await Promise.all([a.kill(), doomed]);
  const takeOverMs = (await heir).enteredAt - killedAt;
  await b.stop();

  return [
    {
      name: 'Hand-over between two copies of the example, median',
      value: median(handOvers),
      unit: 'ms',
      target: { atMost: 5 },
    },
    {
      name: 'Take-over from a holder killed as its lease began',
      value: takeOverMs,
      unit: 'ms',
      baseline: { name: 'its lease', value: LEASE_MS },
      target: { atMost: 1 },
    },
  ];
}
