import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { format } from 'prettier';
import { inProject } from '../../scripts/harness/index.js';
import { drawChart } from './chart.js';
import { formatNumber } from './format.js';
import { describeMachine } from './machine.js';
import { meetsTarget, ratio, type Result, type Row } from './suite.js';

const PAGE = inProject('docs/benchmarks.md');

const tidy = (markdown: string): Promise<string> => format(markdown, { parser: 'markdown' });

function describeTarget(row: Row): string {
  const { target } = row;
  if (!target) return '';
  const [sign, bound] = 'atLeast' in target ? ['≥', target.atLeast] : ['≤', target.atMost];
  const verdict = meetsTarget(row) ? 'met' : '**missed**';
  return `${sign} ${formatNumber(bound)}${row.baseline ? '×' : ''}: ${verdict}`;
}

export function table(rows: Row[]): Promise<string> {
  const cells = rows.map((row) => [
    row.name,
    `${formatNumber(row.value)} ${row.unit}`,
    row.baseline ? `${formatNumber(row.baseline.value)} (${row.baseline.name})` : '',
    row.baseline ? `${formatNumber(ratio(row)!)}×` : '',
    describeTarget(row),
  ]);
  const head = ['Measurement', 'Figure', 'Baseline', 'Ratio', 'Target'];
  const lines = [head, ['-', '-:', '-', '-:', '-'], ...cells];
  return tidy(lines.map((line) => `|${line.join('|')}|`).join('\n'));
}

/** Rewrites one suite's section of the benchmarks page, and its chart. The rest of the page stays. */
export async function publish(name: string, title: string, result: Result): Promise<void> {
  const [start, end] = [`<!-- bench:${name} -->`, `<!-- /bench:${name} -->`];
  const chart = `charts/${name}.svg`;
  const rows = result.rows.filter((row) => !row.detail || meetsTarget(row) === false);
  const hasChart = rows.some((row) => row.baseline);
  const today = new Date().toISOString().slice(0, 10);
  const section = [
    start,
    `## ${title}`,
    await table(rows),
    hasChart ? `![${title}: each figure beside its baseline](${chart})` : '',
    result.method,
    `From \`npm run bench -- ${name}\` on ${today}: ${await describeMachine()}.`,
    end,
  ].join('\n\n');

  await mkdir(inProject('docs/charts'), { recursive: true });
  if (hasChart) await writeFile(inProject('docs', chart), drawChart(title, rows));
  const page = existsSync(PAGE) ? await readFile(PAGE, 'utf8') : '# Benchmarks';
  const updated = page.includes(start)
    ? page.replace(new RegExp(`${start}.*${end}`, 's'), () => section)
    : `${page}\n\n${section}`;
  await writeFile(PAGE, await tidy(updated));
}
