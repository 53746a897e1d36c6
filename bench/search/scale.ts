import { inProject, run } from '../../scripts/harness/index.js';
import { ratio, type Row } from '../support/index.js';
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
  const timeOf = (name: string, read: (of: SizeFigures) => number, atMost?: number): Row => ({
    name: `${name}, at ${large ? 'a million' : '100,000'}`,
    value: read(large ?? small),
    unit: 'ms',
    baseline: large && { name: 'at 100,000', value: read(small) },
    target: large && atMost ? { atMost } : undefined,
  });
  const queries = Object.keys(small.queryMs)
    .map((name) => timeOf(name, (of) => of.queryMs[name]!, 12))
    .sort((a, b) => (ratio(b) ?? 0) - (ratio(a) ?? 0));
  const details = [
    ...queries.slice(1),
    timeOf('Slowest 250 products of the build', (of) => of.longestBatchMs),
    timeOf('Replacing a product', (of) => of.updateMs),
  ];
  return [
    ...rows,
    timeOf('Build', (of) => of.buildMs, 12),
    { ...queries[0]!, name: `The search that grew most: ${queries[0]!.name.toLowerCase()}` },
    timeOf('The costliest search known', (of) => of.costliestMs),
    ...details.map((row) => ({ ...row, detail: true })),
  ];
}
