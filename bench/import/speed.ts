import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { withPeakMemory, type Context, type Row } from '../support/index.js';
import { timePlainInserts } from './plain-inserts.js';
import { shopFile } from './shop-file.js';
import { awaitEvents, awaitIndex, startShop, timeUpload, type Backend, type Shop } from './shop.js';

const VARIANTS = 100_000;
const ROUNDS = 2;

export const speedMethod = `A generated file in Shopify's format, with four variants a product, is posted to a fresh replica on
an empty database, and timed until the answer. The baseline inserts the catalog and stock rows that
this import wrote, but not its events, into another empty database: ready-made statements of 1,000
rows, in one transaction. Each run waits until the one before is indexed and has its events numbered.
Each time is the better of ${ROUNDS} rounds.`;

/** Imports a file, while a shopper asks for the menu again and again. */
async function timeImport(shop: Shop, variants: number, outcome = 'created') {
  const file = shopFile(variants);
  let running = true;
  let slowestMs = 0;
  async function shopper(): Promise<void> {
    for (; running; await sleep(50)) {
      const asked = performance.now();
      const response = await fetch(`${shop.replica.url}/index/catalog.json`);
      await response.arrayBuffer();
      assert.equal(response.status, 200);
      slowestMs = Math.max(slowestMs, performance.now() - asked);
    }
  }
  const upload = () =>
    timeUpload(shop, '/imports/products', file, { [outcome]: variants / 4 }).finally(
      () => (running = false),
    );
  const { result, peakMb } = await withPeakMemory(shop.replica.pid, () =>
    Promise.all([upload(), shopper()]),
  );
  await awaitIndex(shop);
  await awaitEvents(shop);
  return { seconds: result[0], peakMb, slowestMs };
}

async function round(context: Context, backend: Backend) {
  const start = async () => startShop(context, await backend.create());
  const [small, large, empty] = await Promise.all([start(), start(), start()]);
  const tenth = await timeImport(small, VARIANTS / 10);
  await small.replica.stop();
  const whole = await timeImport(large, VARIANTS);
  const again = await timeImport(large, VARIANTS, 'unchanged');
  const plain = await timePlainInserts(large.env, empty.env);
  await Promise.all([large.replica.stop(), empty.replica.stop()]);
  return {
    tenth: tenth.seconds,
    whole: whole.seconds,
    again: again.seconds,
    plain,
    peakMb: Math.max(whole.peakMb, again.peakMb),
    slowestMs: whole.slowestMs,
  };
}

export async function speed(context: Context, backend: Backend): Promise<Row[]> {
  const rounds = [await round(context, backend)];
  while (!context.quick && rounds.length < ROUNDS) rounds.push(await round(context, backend));
  const all = (figure: keyof (typeof rounds)[0]) => rounds.map((each) => each[figure]);
  const best = (figure: keyof (typeof rounds)[0]) => Math.min(...all(figure));
  const whole = best('whole');
  return [
    {
      name: '100,000 variants',
      value: whole,
      unit: 's',
      baseline: { name: 'plain INSERTs', value: best('plain') },
      target: { atMost: 3 },
    },
    {
      name: 'ten times the rows',
      value: whole,
      unit: 's',
      baseline: { name: '10,000 variants', value: best('tenth') },
      target: { atMost: 12 },
      detail: true,
    },
    {
      name: 'the same file again',
      value: best('again'),
      unit: 's',
      baseline: { name: 'the first time', value: whole },
      target: { atMost: 0.5 },
    },
    {
      name: 'peak resident memory',
      value: Math.max(...all('peakMb')),
      unit: 'MB',
      target: { atMost: 1024 },
      detail: true,
    },
    {
      name: 'slowest menu request meanwhile',
      value: Math.max(...all('slowestMs')),
      unit: 'ms',
      detail: true,
    },
  ];
}
