import type { EntityManager } from 'typeorm';
import { findCategories } from '../../catalog/categories/category-store.js';
import type { CategoryRow } from '../../catalog/categories/category.schemas.js';
import { chunks } from '../../platform/database/bulk-sql.js';
import { EXPORT_HEADINGS } from '../own-columns.js';
import * as cells from './cells.js';
import type { Page, Table } from './table.js';

export async function categoryTable(db: EntityManager): Promise<Table> {
  const categories = await findCategories(db);
  return {
    headings: EXPORT_HEADINGS.categories,
    total: categories.length,
    pages: pagesOf(categories),
  };
}

function* pagesOf(categories: CategoryRow[]): Generator<Page> {
  for (const page of chunks(categories)) {
    const rows = page.map(({ id, name, parentId, sort, visible }) => [
      cells.code(String(id)),
      cells.text(name),
      cells.code(parentId === null ? null : String(parentId)),
      String(sort),
      String(visible),
    ]);
    yield { rows, count: rows.length };
  }
}
