import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import type { EntityManager } from 'typeorm';
import { Cached, CacheService, tagOf } from '../cache/index.js';
import { SalePrices } from '../catalog/sale-prices/sale-prices.js';
import { Database } from '../platform/database/database.js';
import type { Page } from '../platform/pagination.js';
import { readTime } from '../stock/index.js';
import { readPage, readSales } from './sale-views.js';
import type { AdminSale, PublicSale, SalesQuery } from './sale.schemas.js';

/**
 * Orders void no entry, so `soldOut` is as old as its entry. This is half of the second that
 * callers are promised. The rest is for the load, and for the answer's way to them.
 */
const TTL_SECONDS = 0.5;

@Injectable()
export class SaleReads {
  constructor(
    private readonly cache: CacheService,
    private readonly database: Database,
    private readonly prices: SalePrices,
  ) {}

  page({ status, limit, cursor }: SalesQuery): Promise<Cached<Page<PublicSale>>> {
    // Hashed, since a cursor is anyone's text.
    const key = hash('sha256', JSON.stringify([status, limit, cursor]), 'base64url');
    return this.cached(key, async (db, now) => {
      const page = await readPage(db, status ?? 'open', { limit, cursor }, now);
      return { ...page, items: page.items.map((views) => views.public) };
    });
  }

  /** Null once it has ended. An id that was never there costs no query and no cache entry. */
  async findOne(id: number): Promise<Cached<PublicSale | null>> {
    if (this.prices.peek()?.sales.has(id) === false) return Cached.of(null);
    return this.cached(id, async (db, now) => {
      const [views] = await readSales(db, [id], now);
      return views && views.public.status !== 'ended' ? views.public : null;
    });
  }

  adminPage(query: SalesQuery): Promise<Page<AdminSale>> {
    return this.snapshot(async (db, now) => {
      const page = await readPage(db, query.status ?? 'all', query, now);
      return { ...page, items: page.items.map((views) => views.admin) };
    });
  }

  adminFindOne(id: number): Promise<AdminSale | undefined> {
    return this.snapshot(async (db, now) => (await readSales(db, [id], now))[0]?.admin);
  }

  private cached<T>(key: string | number, read: Read<T>): Promise<Cached<T>> {
    const entry = {
      prefix: 'flash-sale',
      key,
      tags: [tagOf('product')],
      ttlSeconds: TTL_SECONDS,
      staleIfDown: true,
    };
    return this.cache.read(entry, async () => {
      // It ties the entry to the next boundary, and to the next write of a sale.
      const period = await this.prices.current();
      // Our idea of the time may be a moment ahead, and the entry must be of that same period.
      return this.snapshot((db, now) => read(db, Math.max(now, period.from)));
    });
  }

  private snapshot<T>(read: Read<T>): Promise<T> {
    return this.database.snapshot(async (db) => read(db, await readTime(db, this.database.nowMs)));
  }
}

type Read<T> = (db: EntityManager, now: number) => Promise<T>;
