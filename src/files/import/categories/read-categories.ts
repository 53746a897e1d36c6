import { findHeader, hasHeading } from '../../reading/header.js';
import type { Findings } from '../findings.js';
import { PARENT_TABLE, PATH_TABLE, readParentTable, readPathTable } from './category-table.js';
import type { Entry } from './entries.js';
import { readPathList } from './path-list.js';

/** WooCommerce's products have an ID, a Name and a Parent too. */
const PRODUCT_COLUMNS = ['sku', 'price', 'Regular price', 'Variant Price'];

/** Recognises the kind of file from its content, and reads it. */
export function readCategories(text: Buffer, findings: Findings): Promise<Entry[]> {
  const layouts = [PARENT_TABLE, PATH_TABLE, { columns: { PRODUCT_COLUMNS }, required: [] }];
  const header = findHeader(text, layouts, 2);
  if (!header) return readPathList(text, findings);
  if (hasHeading(header, PRODUCT_COLUMNS)) {
    throw findings.refusal(header.line, 'This file holds products. Import it as products.');
  }
  const byPath =
    hasHeading(header, PATH_TABLE.columns.path) && !hasHeading(header, PARENT_TABLE.columns.parent);
  return (byPath ? readPathTable : readParentTable)(text, header, findings);
}
