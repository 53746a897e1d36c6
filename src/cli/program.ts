import { Command } from 'commander';
import { VERSION } from '../platform/version.js';

// Each command is loaded when it runs, so that --help does not wait for Nest and TypeORM.
export const program = new Command('catalog-service')
  .description('A catalog and stock service. Settings come from the environment or from .env.')
  .version(VERSION)
  .option('--demo', 'fill a new, empty database with the demo shop, unless SEED_DEMO is false')
  .showHelpAfterError()
  .action(async (options: { demo?: boolean }) =>
    (await import('./serve.command.js')).serve(options),
  );

program
  .command('migrate')
  .description('bring the database schema up to date, and exit')
  .action(async () => (await import('./migrate.command.js')).migrate());
