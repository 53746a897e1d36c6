import type { EntityManager } from 'typeorm';
import { pageOfStock } from '../../stock/index.js';
import { EXPORT_HEADINGS } from '../own-columns.js';
import * as cells from './cells.js';
import type { Page, Table } from './table.js';

const SKUS_PER_PAGE = 500;

export async function stockTable(db: EntityManager): Promise<Table> {
  const [{ total }] = await db.query<[{ total: number }]>(
    'SELECT COUNT(*) AS total FROM stock_item WHERE retired = 0',
  );
  async function* pages(): AsyncGenerator<Page> {
    for (let after = ''; ;) {
      const items = await pageOfStock(db, after, SKUS_PER_PAGE);
      if (items.length === 0) return;
      const rows = items.map(({ sku, onHand }) => [
        cells.code(sku),
        String(onHand),
        'default',
        '',
        '',
      ]);
      yield { rows, count: items.length };
      after = items.at(-1)!.sku;
    }
  }
  return { headings: EXPORT_HEADINGS.stock, total, pages: pages() };
}
