import { Argument, Command } from 'commander';
import type { ImportOptions } from '../files/import/import.service.js';
import { EXPORT_HEADINGS, type FileKind } from '../files/own-columns.js';
import { VERSION } from '../platform/version.js';

const kind = new Argument('<kind>', 'what the file holds').choices(Object.keys(EXPORT_HEADINGS));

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

program
  .command('import')
  .description('import a file, all or nothing')
  .addArgument(kind)
  .argument('<file>', 'a CSV file, or a list of category paths')
  .option('--dry-run', 'list what would change, and write nothing')
  .option('--encoding <name>', "the file's encoding, if it is not UTF-8: windows-1252, gbk, …")
  .option('--round-prices', 'round prices that have more decimals than their currency')
  .option('--replace', 'remove the categories that the file lacks')
  .action(async (kind: FileKind, file: string, options: ImportOptions) =>
    (await import('./import.command.js')).importFile(kind, file, options),
  );

program
  .command('export')
  .description('write a CSV file that imports again without loss')
  .addArgument(kind)
  .argument('[file]', 'where to write it; standard output if left out')
  .action(async (kind: FileKind, file?: string) =>
    (await import('./export.command.js')).exportFile(kind, file),
  );

program
  .command('audit')
  .description("check every SKU's quantities against its ledger and its held reservations")
  .action(async () => (await import('./audit.command.js')).audit());
