import { setTimeout as sleep } from 'node:timers/promises';
import { askJson } from '../../scripts/harness/index.js';
import { median, type Context, type Row } from '../support/index.js';
import { productOf } from './catalog.js';
import type { Engine } from './engine.js';
import type { Engines } from './throughput.js';

const POLL_MS = 5;
const GIVE_UP_MS = 30_000;

/** Creates a product, and searches for a number that only it has until it is found. */
async function timeWrite(
  engine: Engine,
  id: number,
): Promise<{ fromSending: number; fromAnswer: number }> {
  // Each digit three times, so that no engine takes an earlier one for a typo of it.
  const q = String(id).replace(/\d/g, '$&$&$&');
  const isFound = async (): Promise<boolean> =>
    engine.totalOf(await askJson(engine.url, engine.httpOf({ q }))) > 0;
  if (await isFound()) throw new Error(`${q} is found before it is written`);

  const sent = performance.now();
  await engine.create({ ...productOf(id), name: `Novelty ${q}` });
  const answered = performance.now();
  while (!(await isFound())) {
    if (performance.now() - answered > GIVE_UP_MS) throw new Error(`${q} is never found`);
    await sleep(POLL_MS);
  }
  const found = performance.now();
  return { fromSending: found - sent, fromAnswer: found - answered };
}

export async function measureFreshness(
  context: Context,
  engines: Engines,
  size: number,
): Promise<Row[]> {
  const writes = context.quick ? 3 : 9;
  const medians = new Map<string, { fromSending: number; fromAnswer: number }>();
  for (const [name, engine] of Object.entries(engines)) {
    const times = [];
    for (let count = 1; count <= writes; count++) {
      // OpenSearch refreshes each second. Without a pause, each write would just miss that.
      if (name === 'OpenSearch') await sleep((1000 * (count - 0.5)) / writes);
      times.push(await timeWrite(engine, size + count));
    }
    medians.set(name, {
      fromSending: median(times.map(({ fromSending }) => fromSending)),
      fromAnswer: median(times.map(({ fromAnswer }) => fromAnswer)),
    });
  }
  const titles = {
    fromAnswer: "From a write's answer until it is found",
    fromSending: 'From sending a write until it is found',
  };
  return (['fromAnswer', 'fromSending'] as const).flatMap((figure) =>
    ['Meilisearch', 'OpenSearch'].map((name) => ({
      name: titles[figure],
      value: medians.get('ours')![figure],
      unit: 'ms',
      detail: figure === 'fromSending' && name === 'OpenSearch',
      baseline: { name, value: medians.get(name)![figure] },
    })),
  );
}
