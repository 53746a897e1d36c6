import type { RedisServer } from '../../scripts/harness/index.js';
import type { Context, Row } from '../support/index.js';
import { startWorker } from './worker.js';

const NAMES = 100_000;

export async function leaks(context: Context, redis: RedisServer): Promise<Row[]> {
  const channels = async (): Promise<number> =>
    (await redis.command<string[]>('PUBSUB', 'CHANNELS')).length;
  const rows: Row[] = [];
  for (const contestant of ['LockService', 'LockService in the process'] as const) {
    const worker = await context.own(startWorker(contestant, redis.url));
    const before = await worker.do('churn', { names: 10_000 });
    const channelsBefore = await channels();
    const after = await worker.do('churn', { names: NAMES });
    const keys = await redis.command<string[]>('KEYS', '*');
    const ttls = await Promise.all(keys.map((key) => redis.command('PTTL', key)));
    const lasting = ttls.filter((ttl) => ttl === -1).length;
    const subscriptions = (await channels()) - channelsBefore;
    await worker.stop();

    const name = `after 100,000 names, ${contestant}`;
    rows.push(
      {
        name: `Heap ${name}`,
        value: after.heapMb,
        unit: 'MB',
        baseline: { name: 'before', value: before.heapMb },
        target: { atMost: 1.05 },
        detail: contestant !== 'LockService',
      },
      {
        name: `Left ${name}`,
        value: after.timers + subscriptions + lasting,
        unit: 'timers, subscriptions and keys with no expiry',
        target: { atMost: 0 },
        detail: true,
      },
    );
  }
  return rows;
}
