import { open, rename, rm } from 'node:fs/promises';
import { ExportService, type Sink } from '../files/export/export.service.js';
import type { FileKind } from '../files/own-columns.js';
import { progressPrinter } from './progress.js';
import { settingsOfExistingShop, withShop } from './with-shop.js';

/** With no path, the file goes to standard output. All else goes to standard error. */
export async function exportFile(kind: FileKind, path?: string): Promise<void> {
  const settings = settingsOfExistingShop('export');
  const print = progressPrinter();
  const exportTo = (sink: Sink): Promise<number> =>
    withShop(
      (shop) =>
        shop
          .get(ExportService)
          .export(kind, sink, (done, total) => print(`exporting ${kind}`, done, total)),
      settings,
    );
  const count = await (path ? toFile(path, exportTo) : toStandardOutput(exportTo));
  console.error(`Exported ${kind}: ${count} ${kind === 'stock' ? 'SKUs' : 'in all'}.`);
}

type Writer = (sink: Sink) => Promise<number>;

/** The file gets its name once it is whole, so a failed export leaves an earlier one as it was. */
async function toFile(path: string, write: Writer): Promise<number> {
  const partial = `${path}.${process.pid}.partial`;
  const file = await open(partial, 'wx');
  try {
    const count = await write((piece) => file.appendFile(piece));
    await file.sync();
    await file.close();
    await rename(partial, path);
    return count;
  } catch (error) {
    await file.close();
    await rm(partial, { force: true });
    throw error;
  }
}

function toStandardOutput(write: Writer): Promise<number> {
  // A closed pipe fails the write below. With no listener, it would also crash the process.
  process.stdout.on('error', () => undefined);
  return write(
    (piece) =>
      new Promise((resolve, reject) => {
        process.stdout.write(piece, (error) => (error ? reject(error) : resolve()));
      }),
  );
}
