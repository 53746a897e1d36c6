import type { EntityManager } from 'typeorm';
import { z } from 'zod';
import { readCursor, toPage, type Page, type PageQuery } from '../platform/pagination.js';
import { findSaleCounts, findSales, type Sale } from '../stock/index.js';
import { findOwners, listSales, type SaleFilter } from './sale-store.js';
import { MAX_ITEMS, type AdminSale, type PublicSale, type SaleStatus } from './sale.schemas.js';

/** One sale, for each audience. */
interface SaleViews {
  admin: AdminSale;
  public: PublicSale;
}

function statusAt({ startsAt, endsAt }: Sale, now: number): SaleStatus {
  if (now < startsAt) return 'scheduled';
  return now < endsAt ? 'running' : 'ended';
}

/** Those that exist, in the order of their starts. Call it in a snapshot, or under their locks. */
export async function readSales(
  db: EntityManager,
  ids: number[],
  now: number,
): Promise<SaleViews[]> {
  const sales = (await findSales(db, ids)).sort((a, b) => a.startsAt - b.startsAt);
  const owners = await findOwners(
    db,
    new Set(sales.flatMap(({ items }) => items.map(({ sku }) => sku))),
  );
  const counts = new Map(
    (await findSaleCounts(db, ids)).map((count) => [`${count.saleId} ${count.sku}`, count]),
  );
  return sales.map((sale) => {
    const head = {
      id: sale.id,
      name: sale.name,
      status: statusAt(sale, now),
      startsAt: new Date(sale.startsAt).toISOString(),
      endsAt: new Date(sale.endsAt).toISOString(),
      exclusive: sale.exclusive,
    };
    const views: SaleViews = { admin: { ...head, items: [] }, public: { ...head, items: [] } };
    for (const { sku, ...terms } of sale.items) {
      const { held, sold, remaining, soldOut } = counts.get(`${sale.id} ${sku}`)!;
      const owner = owners.get(sku);
      const item = { sku, productId: owner?.productId ?? null, ...terms, soldOut };
      views.admin.items.push({ ...item, held, sold, remaining });
      if (owner?.isPublic) views.public.items.push({ ...item, productId: owner.productId });
    }
    return views;
  });
}

const place = z.tuple([z.int(), z.int()]);

/** A page also ends before its sales would have more items than one sale may. */
export async function readPage(
  db: EntityManager,
  filter: SaleFilter,
  { cursor, limit }: PageQuery,
  now: number,
): Promise<Page<SaleViews>> {
  const rows = await listSales(db, filter, now, readCursor(cursor, place) ?? [-1, 0], limit + 1);
  let room = MAX_ITEMS;
  const fitting = rows.filter(({ itemCount }) => (room -= itemCount) >= 0).length;
  const count = Math.min(limit, Math.max(fitting, 1));
  const { items, nextCursor } = toPage(rows, count, ({ startsAt, id }) => [startsAt, id]);
  const ids = items.map(({ id }) => id);
  return { items: await readSales(db, ids, now), nextCursor };
}
