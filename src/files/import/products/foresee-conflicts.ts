import type { Findings } from '../findings.js';
import type { SettledProduct } from './identity/settle-skus.js';
import { currencyOf } from './merge/merge-product.js';
import { changesSku, stockSkuOf } from './merge/quantities.js';
import type { StoredCatalog } from './stored-catalog.js';

/** Warns a dry run of what stock would refuse. The import itself finds out under the SKUs' locks. */
export async function foreseeConflicts(
  products: SettledProduct[],
  shopCurrency: string,
  catalog: StoredCatalog,
  findings: Findings,
): Promise<void> {
  const renamed: string[] = [];
  const newCurrencies = new Map<string, string>();
  const lines = new Map<string, number>();
  for (const product of products) {
    const currency = currencyOf(product, shopCurrency);
    for (const settled of product.rows) {
      const { row, sku, stored } = settled;
      lines.set(sku, row.line).set(stockSkuOf(settled), row.line);
      if (changesSku(settled)) renamed.push(stockSkuOf(settled));
      const isPricedAsBefore = sku === stored?.sku && currency === product.current?.currency;
      if (!isPricedAsBefore) newCurrencies.set(sku, currency);
    }
  }
  for (const { sku, message } of await catalog.conflicts(renamed, newCurrencies)) {
    findings.warn(lines.get(sku)!, `${message} Until then, the import is refused.`);
  }
}
