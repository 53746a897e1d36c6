import { existsSync } from 'node:fs';
import { sqliteFile } from '../platform/config/environment.js';
import { StockAudit } from '../stock/index.js';
import { commandSettings, withShop } from './with-shop.js';

export async function audit(): Promise<void> {
  const settings = commandSettings();
  // Run from the wrong folder, it would create an empty database, and find no fault in it.
  if (!settings.DATABASE_URL && !existsSync(sqliteFile(settings))) {
    throw new Error(`There is no ${sqliteFile(settings)} to audit. Set DATABASE_URL or DATA_DIR.`);
  }
  const { skus, findings } = await withShop((shop) => shop.get(StockAudit).run(), settings);
  for (const finding of findings) console.log(finding);
  const verdict = findings.length === 0 ? 'passed' : 'failed';
  console.log(`The audit ${verdict}. SKUs checked: ${skus}. Differences: ${findings.length}.`);
  if (findings.length > 0) process.exitCode = 1;
}
