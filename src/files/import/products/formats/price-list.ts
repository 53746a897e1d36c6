import { productFields } from '../../../../catalog/products/product.schemas.js';
import { quote } from '../../findings.js';
import type { FileProduct } from '../file-product.js';
import * as cells from './cells.js';
import type { VariantRowField } from './layouts.js';
import { priceFormat } from './prices.js';
import { PackedRows, type ProductTable } from './product-table.js';
import { variantOf, type VariantRow } from './row-variant.js';

/** A file with SKUs and no product's name or slug. Each row updates the variant with its SKU. */
export async function readPriceList(
  table: ProductTable<VariantRowField>,
): Promise<Iterable<FileProduct>> {
  const rows = await PackedRows.read(table);
  const numbers = cells.optionNumbers(rows.at(0));

  function* products(): Generator<FileProduct> {
    for (let number = 0; number < rows.length; number++) {
      const row = rows.at(number);
      if (!row.code('sku') && !row.code('variantExternalId')) {
        row.warn('sku', 'is blank, so the row is skipped');
        continue;
      }
      const message = `No variant has the SKU ${quote(row.code('sku'))}, and a price list creates none.`;
      yield priceListRow(row, numbers, table, { level: 'warn', message });
    }
  }
  return products();
}

export function priceListRow(
  row: VariantRow,
  optionNumbers: number[],
  table: ProductTable<VariantRowField>,
  ifUnknown: FileProduct['ifUnknown'],
): FileProduct {
  const currency = cells.optional(row, 'currency', productFields.currency) ?? undefined;
  const options = optionNumbers.map((n) => ({ n, name: '' }));
  const format = priceFormat(table, currency);
  return {
    line: row.line,
    kind: 'variant',
    ifUnknown,
    optionColumns: optionNumbers.length,
    variants: [variantOf(row, { options, format, updatesOnly: true })],
  };
}
