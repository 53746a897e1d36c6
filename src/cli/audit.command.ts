import { StockAudit } from '../stock/index.js';
import { settingsOfExistingShop, withShop } from './with-shop.js';

export async function audit(): Promise<void> {
  const settings = settingsOfExistingShop('audit');
  const { skus, findings } = await withShop((shop) => shop.get(StockAudit).run(), settings);
  for (const finding of findings) console.log(finding);
  const verdict = findings.length === 0 ? 'passed' : 'failed';
  console.log(`The audit ${verdict}. SKUs checked: ${skus}. Differences: ${findings.length}.`);
  if (findings.length > 0) process.exitCode = 1;
}
