import type { RedisServer } from '../../scripts/harness/index.js';
import { median, type Context, type Row } from '../support/index.js';
import { startWorker } from './worker.js';

const CONTESTANTS = ['LockService', 'LockService, best effort', 'redlock'] as const;

export async function uncontended(context: Context, redis: RedisServer): Promise<Row[]> {
  const runs = await Promise.all(
    CONTESTANTS.map(async (name) => ({
      worker: await context.own(startWorker(name, redis.url)),
      rates: [] as number[],
    })),
  );
  for (const { worker } of runs) await worker.do('alone', { ms: context.seconds(4) * 1000 });
  // Short turns, so that all meet the same noise.
  for (let round = 0; round < context.seconds(6) * 4; round++) {
    for (const { worker, rates } of runs) rates.push(await worker.do('alone', { ms: 250 }));
  }
  await Promise.all(runs.map(({ worker }) => worker.stop()));

  const [strict, bestEffort, plain] = runs.map(({ rates }) => median(rates));
  const against = { unit: 'a second', baseline: { name: 'redlock', value: plain! } };
  return [
    { name: 'Uncontended acquisitions', value: strict!, ...against, target: { atLeast: 0.8 } },
    { name: 'Uncontended acquisitions, best effort', value: bestEffort!, ...against },
  ];
}
