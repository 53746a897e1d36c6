import { inProject, run } from '../../scripts/harness/index.js';
import type { Row } from '../support/index.js';
import type { SizeFigures } from './scale-worker.js';

/** The index alone, at 100,000 products and, with `withMillion`, at ten times as many. */
export async function measureScale(withMillion: boolean): Promise<Row[]> {
  const output = await run(process.execPath, [
    ...['--expose-gc', '--import', import.meta.resolve('tsx')],
    inProject('bench/search/scale-worker.ts'),
    ...(withMillion ? ['100000', '1000000'] : ['100000']),
  ]);
  const [small, large] = JSON.parse(output) as [SizeFigures, SizeFigures?];

  const rows: Row[] = [
    { name: 'Index of 100,000', value: small.megabytes, unit: 'MB', target: { atMost: 100 } },
  ];
  if (large) {
    const target = { atMost: 700 };
    rows.push({ name: 'Index of a million', value: large.megabytes, unit: 'MB', target });
  }
  const addTime = (name: string, timeOf: (of: SizeFigures) => number, atMost?: number): void => {
    rows.push({
      name: `${name}, at ${large ? 'a million' : '100,000'}`,
      value: timeOf(large ?? small),
      unit: 'ms',
      baseline: large && { name: 'at 100,000', value: timeOf(small) },
      target: large && atMost ? { atMost } : undefined,
    });
  };
  addTime('Build', (of) => of.buildMs, 12);
  addTime('Slowest 250 products of the build', (of) => of.longestBatchMs);
  addTime('Replacing a product', (of) => of.updateMs);
  for (const name of Object.keys(small.queryMs)) addTime(name, (of) => of.queryMs[name]!, 12);
  return rows;
}
