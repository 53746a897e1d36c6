import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { FileKind } from '../files/own-columns.js';
import { readUpload } from '../files/reading/upload.js';
import { FileRefused } from '../files/import/findings.js';
import type { Finding, ImportReport } from '../files/import/import.schemas.js';
import { ImportService, type ImportOptions } from '../files/import/import.service.js';
import type { OnProgress } from '../files/import/plan.js';
import { encodingOf } from '../files/reading/text.js';
import { progressPrinter } from './progress.js';
import { withShop } from './with-shop.js';

/** Progress and findings go to standard error, and the changes and the summary to standard output. */
export async function importFile(
  kind: FileKind,
  path: string,
  options: ImportOptions,
): Promise<void> {
  if (options.replace && kind !== 'categories')
    throw new Error('--replace is for categories only.');
  if (options.roundPrices && kind !== 'products')
    throw new Error('--round-prices is for products only.');
  if (options.encoding !== undefined && !encodingOf(options.encoding)) {
    throw new Error(
      `"${options.encoding}" is no known encoding. Try windows-1252, gbk or utf-16le.`,
    );
  }
  const { size } = await stat(path);
  const file = await readUpload(createReadStream(path), size);
  const show = (level: string, findings: Finding[]): void => {
    for (const { line, message } of findings)
      console.error(`${path}:${line}: ${level}: ${message}`);
  };
  const print = progressPrinter();
  const onProgress: OnProgress = ({ stage, done, total }) => print(`${stage} ${kind}`, done, total);
  try {
    const report = await withShop((shop) =>
      shop.get(ImportService).import(kind, file, { ...options, onProgress }),
    );
    show('warning', report.warnings);
    showChanges(path, report);
    console.log(summaryOf(kind, report, options));
  } catch (error) {
    if (!(error instanceof FileRefused)) throw error;
    show('error', error.errors);
    console.error(`Nothing was imported: ${count(error.errors, 'error')}.`);
    process.exitCode = 1;
  }
}

function showChanges(path: string, { changes = [], changesOmitted }: ImportReport): void {
  for (const { line, action, item, sku, location, field, from, to } of changes) {
    const subject = [item, sku, location]
      .flatMap((part) => (part === undefined ? [] : JSON.stringify(part)))
      .join(' ');
    const values = field ? `: ${field} from ${JSON.stringify(from)} to ${JSON.stringify(to)}` : '';
    console.log(`${path}:${line}: ${action} ${subject}${values}`);
  }
  if (changesOmitted) console.log(`${changesOmitted} more changes are not listed.`);
}

function summaryOf(
  kind: FileKind,
  { created, updated, unchanged, removed, warnings }: ImportReport,
  { dryRun }: ImportOptions,
): string {
  const counts = { created, updated, unchanged, ...(removed !== undefined && { removed }) };
  const figures = Object.entries(counts).map(([outcome, number]) => `${number} ${outcome}`);
  const outcome = dryRun ? `Dry run of ${kind}, nothing written` : `Imported ${kind}`;
  return `${outcome}: ${figures.join(', ')}; ${count(warnings, 'warning')}.`;
}

function count({ length }: Finding[], noun: string): string {
  return `${length} ${noun}${length === 1 ? '' : 's'}`;
}
