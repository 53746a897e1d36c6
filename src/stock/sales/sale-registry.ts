import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../../platform/database/database.js';
import { Problem } from '../../platform/problem.js';
import type { Item } from '../item.js';
import { skusOf } from '../part.js';
import { findItems, insertItems } from '../store/items.js';
import {
  deleteSale,
  findOverlaps,
  findSales,
  insertSale,
  readTime,
  updateSale,
} from '../store/sales.js';
import type { Sale, SaleItem, SaleTerms } from './sale.js';

/**
 * Changes the terms of sales, inside the caller's transaction and under the row locks of their
 * SKUs. So an order sees the terms from before or from after, and two sales that share a SKU are
 * checked one after the other. The SKUs cannot sell until that transaction ends.
 */
@Injectable()
export class SaleRegistry {
  constructor(private readonly database: Database) {}

  /** `decide` runs under the locks of `skus`, so the time and the currencies that it reads hold. */
  async create(tx: EntityManager, skus: string[], decide: () => Promise<SaleTerms>): Promise<Sale> {
    await this.lockSkus(tx, skus);
    const terms = await decide();
    const sale = { ...terms, id: await insertSale(tx, terms) };
    await checkWindow(tx, sale, this.database.nowMs);
    return sale;
  }

  /** `change` returns all the new terms. It runs under the locks of `skus` and of the sale's own. */
  async update(
    tx: EntityManager,
    id: number,
    skus: string[],
    change: (current: Sale) => Promise<SaleTerms>,
  ): Promise<Sale> {
    const before = await this.lockSale(tx, id, skus);
    const after = { ...(await change(structuredClone(before))), id };
    if ((await this.hasStarted(tx, before)) && !onlyMovesEndOrRaisesQuotas(before, after)) {
      throw started(id, 'Only its end can be moved, and its quotas raised.');
    }
    await checkWindow(tx, after, this.database.nowMs);
    await updateSale(tx, after);
    return after;
  }

  async remove(tx: EntityManager, id: number): Promise<void> {
    const sale = await this.lockSale(tx, id);
    if (await this.hasStarted(tx, sale)) throw started(id, 'To stop it, move its end.');
    await deleteSale(tx, id);
  }

  private async lockSale(tx: EntityManager, id: number, moreSkus: string[] = []): Promise<Sale> {
    const [sale] = await findSales(tx, [id], this.database.forUpdate);
    if (!sale) throw Problem.notFound('flash_sale', id);
    await this.lockSkus(tx, skusOf(sale.items, moreSkus));
    return sale;
  }

  /** A variant that SQL made has no row to lock. It gets a retired one, which sells nothing. */
  private async lockSkus(tx: EntityManager, wanted: string[]): Promise<void> {
    const skus = new Set(wanted);
    for (const { sku } of await findItems(tx, [...skus], this.database.forUpdate)) skus.delete(sku);
    const retired = (sku: string): Item => {
      return { sku, inventoryPolicy: 'deny', onHand: 0, reserved: 0, retired: true };
    };
    await insertItems(tx, [...skus].sort().map(retired));
  }

  /** To be asked under the SKUs' locks: the sale may start, and sell, while they are awaited. */
  private async hasStarted(tx: EntityManager, { startsAt }: Sale): Promise<boolean> {
    return startsAt <= (await readTime(tx, this.database.nowMs));
  }
}

async function checkWindow(tx: EntityManager, sale: Sale, nowMs: string): Promise<void> {
  if (sale.endsAt <= sale.startsAt) throw Problem.invalid('endsAt', 'must be after startsAt');
  const errors = (await findOverlaps(tx, sale, nowMs)).map(({ sku, saleId }) => ({
    sku,
    code: 'sale_overlaps',
    detail: `SKU ${JSON.stringify(sku)} is in flash sale ${saleId} at that time.`,
    flashSaleId: saleId,
  }));
  if (errors[0]) throw new Problem(409, 'sale_overlaps', errors[0].detail, { errors });
}

function onlyMovesEndOrRaisesQuotas(before: Sale, after: Sale): boolean {
  const items = new Map(after.items.map((item) => [item.sku, item]));
  const isKept = (old: SaleItem): boolean => {
    const item = items.get(old.sku);
    if (item?.price !== old.price || item.perCustomer !== old.perCustomer) return false;
    return (item.quota ?? Infinity) >= (old.quota ?? Infinity);
  };
  return (
    after.name === before.name &&
    after.startsAt === before.startsAt &&
    after.exclusive === before.exclusive &&
    after.items.length === before.items.length &&
    before.items.every(isKept)
  );
}

function started(id: number, advice: string): Problem {
  return new Problem(409, 'sale_started', `Flash sale ${id} has started. ${advice}`);
}
