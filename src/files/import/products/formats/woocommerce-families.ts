import { append } from '../../append.js';
import { quote, type Findings } from '../../findings.js';
import { pace } from '../../../pace.js';
import type { WooField } from './layouts.js';
import { PackedRows, type ProductTable } from './product-table.js';
import { typeOf } from './woocommerce-cells.js';

/** WooCommerce's export has a row for each product and one, anywhere, for each variation. */
interface Families {
  rows: PackedRows<WooField>;
  /** The rows of the supported products. */
  products: number[];
  /** By the row of their parent. */
  variations: Map<number, number[]>;
  /** Variations whose parent is not in the file. */
  orphans: number[];
}

const SUPPORTED = ['', 'simple', 'variable'];

export async function readFamilies(table: ProductTable<WooField>): Promise<Families> {
  const products: number[] = [];
  const children: number[] = [];
  const unsupported = new Map<string, number[]>();
  /** Null where two products answer to one reference. */
  const parents = new Map<string, number | null>();
  const rows = await PackedRows.read(table, (row, number) => {
    const type = typeOf(row);
    if (type === 'variation') return void children.push(number);
    if (SUPPORTED.includes(type)) products.push(number);
    else append(unsupported, type, row.line);
    if (type === 'simple' || !row.has('parent')) return;
    for (const key of [`id:${row.keyword('id')}`, row.code('sku')]) {
      if (key) parents.set(key, parents.has(key) ? null : number);
    }
  });
  warnOfTypes(unsupported, table.findings);

  const families: Families = { rows, products, variations: new Map(), orphans: [] };
  for (const number of children) {
    const row = rows.at(number);
    const parent = parents.get(row.code('parent'));
    if (parent === null) row.error('parent', 'fits more than one product. Name the parent as id:N');
    else if (parent !== undefined) append(families.variations, parent, number);
    else if (row.code('parent') || !row.has('parent')) families.orphans.push(number);
    // WooCommerce goes on exporting the variations of a product that was deleted.
    else row.warn('parent', 'is blank, so the variation is skipped');
    await pace();
  }
  return families;
}

function warnOfTypes(linesByType: Map<string, number[]>, findings: Findings): void {
  for (const [type, lines] of linesByType) {
    const count = lines.length === 1 ? 'this row' : `${lines.length} rows, from this one on`;
    findings.warn(lines[0]!, `The product type ${quote(type)} is not supported: skipped ${count}.`);
  }
}
