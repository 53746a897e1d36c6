import type { RedisServer } from '../../scripts/harness/index.js';
import { percentile, type Context, type Row } from '../support/index.js';
import type { Contestant } from './contestants.js';
import { now } from './jobs.js';
import { startWorker } from './worker.js';

const PEERS: Contestant[] = [
  'redlock',
  'redlock, 1 ms retry',
  'redis-semaphore',
  'redis-semaphore, 1 ms retry',
];

const FIGURES = [
  { key: 'rate', label: 'Hand-overs', unit: 'a second' },
  { key: 'p99', label: 'Wait, p99', unit: 'ms' },
  { key: 'sent', label: 'Commands sent', unit: 'an acquisition' },
  { key: 'run', label: 'Commands run, with those in scripts', unit: 'an acquisition' },
] as const;

async function commandsRun(redis: RedisServer): Promise<number> {
  const stats = await redis.command<string>('INFO', 'stats');
  return Number(/total_commands_processed:(\d+)/.exec(stats)![1]);
}

async function race(context: Context, redis: RedisServer, name: Contestant) {
  const workers = await Promise.all([1, 2, 3].map(() => context.own(startWorker(name, redis.url))));
  await Promise.all(workers.map((worker) => worker.do('alone', { ms: 500 })));
  const seconds = context.seconds(6);
  const runBefore = await commandsRun(redis);
  const endAt = now() + seconds * 1000;
  const results = await Promise.all(
    workers.map((worker) => worker.do('contend', { waiters: 64, endAt })),
  );
  const run = (await commandsRun(redis)) - runBefore;
  await Promise.all(workers.map((worker) => worker.stop()));

  const turns = results.flatMap((result) => result.turns).sort((a, b) => a.enteredAt - b.enteredAt);
  if (turns.some((turn, i) => i > 0 && turn.enteredAt < turns[i - 1]!.leftAt)) {
    throw new Error(`${name} let two holders in at once`);
  }
  const waits = turns.map((turn) => turn.enteredAt - turn.askedAt);
  return {
    name,
    rate: turns.filter((turn) => turn.enteredAt < endAt).length / seconds,
    p99: percentile(waits, 99),
    sent: results.reduce((sum, result) => sum + result.commands, 0) / turns.length,
    run: run / turns.length,
  };
}

export async function contended(context: Context, redis: RedisServer): Promise<Row[]> {
  const ours = await race(context, redis, 'LockService');
  const bestEffort = await race(context, redis, 'LockService, best effort');
  const peers: (typeof ours)[] = [];
  for (const name of PEERS) peers.push(await race(context, redis, name));

  const fastest = peers.reduce((best, peer) => (peer.rate > best.rate ? peer : best));
  const fairest = peers.reduce((best, peer) => (peer.p99 < best.p99 ? peer : best));
  const goals: Record<string, Partial<Row>> = {
    rate: { baseline: { name: fastest.name, value: fastest.rate }, target: { atLeast: 0.85 } },
    p99: { baseline: { name: fairest.name, value: fairest.p99 }, target: { atMost: 0.25 } },
    sent: { target: { atMost: 6 } },
  };
  return FIGURES.flatMap(({ key, label, unit }) => [
    { name: label, value: ours[key], unit, detail: !goals[key], ...goals[key] },
    ...[bestEffort, ...peers].map((other) => ({
      name: `${label}: ${other.name}`,
      value: other[key],
      unit,
      detail: true,
    })),
  ]);
}
