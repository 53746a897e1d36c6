import type { EntityManager } from 'typeorm';
import { levelsOf, listLocations, pageOfStock } from '../../stock/index.js';
import { EXPORT_HEADINGS } from '../own-columns.js';
import * as cells from './cells.js';
import type { Page, Table } from './table.js';

const SKUS_PER_PAGE = 250;

export async function stockTable(db: EntityManager): Promise<Table> {
  const [{ total }] = await db.query<[{ total: number }]>(
    'SELECT COUNT(*) AS total FROM stock_item WHERE retired = 0',
  );
  const locations = new Map(
    (await listLocations(db)).map(({ code, name, priority }) => [
      code,
      [cells.code(code), cells.text(name), String(priority)],
    ]),
  );

  async function* pages(): AsyncGenerator<Page> {
    for (let after = ''; ;) {
      const items = await pageOfStock(db, after, SKUS_PER_PAGE);
      if (items.length === 0) return;
      // `default` has a row even at 0: a product file, imported first, puts each total there.
      const rows = items.flatMap((item) =>
        levelsOf(item).map(({ location, onHand }) => [
          cells.code(item.sku),
          String(onHand),
          ...locations.get(location)!,
        ]),
      );
      yield { rows, count: items.length };
      after = items.at(-1)!.sku;
    }
  }
  return { headings: EXPORT_HEADINGS.stock, total, pages: pages() };
}
