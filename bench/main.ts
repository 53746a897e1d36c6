import { Argument, Command } from 'commander';
import { publish, table } from './support/report.js';
import type { Context, Result, Suite } from './support/suite.js';

const DEFAULT_SUITES = [
  'cache',
  'memory',
  'stock',
  'sales',
  'lock',
  'catalog',
  'import',
  'events',
  'search',
];
const LONG_SUITES = ['soak', 'faults'];

const command = new Command('npm run bench --')
  .description('Measures each figure beside its baseline, and updates docs/benchmarks.md.')
  .addArgument(
    new Argument('[suites...]', 'default: all but soak and faults').choices([
      ...DEFAULT_SUITES,
      ...LONG_SUITES,
    ]),
  )
  .option('--quick', 'short runs for tuning; writes nothing')
  .option('--only <parts...>', 'only these parts of a suite; writes nothing')
  .parse();
const { quick = false, only } = command.opts<{ quick?: boolean; only?: string[] }>();

async function measure(suite: Suite): Promise<Result> {
  const servers: { stop(): Promise<unknown> }[] = [];
  const context: Context = {
    quick,
    seconds: (full) => (quick ? Math.min(full, 2) : full),
    wants: (part) => only?.includes(part) ?? true,
    async own(starting) {
      servers.push(await starting);
      return starting;
    },
  };
  try {
    return await suite.run(context);
  } finally {
    for (const server of servers.reverse()) await server.stop();
  }
}

for (const name of command.args.length > 0 ? command.args : DEFAULT_SUITES) {
  const { suite } = (await import(`./${name}/index.js`)) as { suite: Suite };
  console.log(`\n${suite.title}\n`);
  const result = await measure(suite);
  console.log(await table(result.rows));
  if (!quick && !only) await publish(name, suite.title, result);
}
