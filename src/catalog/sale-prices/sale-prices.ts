import { Inject, Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Cached, CacheService, tagOf } from '../../cache/index.js';
import type { LocalCopy, Payload, Source } from '../../cache/index.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { DatabaseClock } from '../../platform/database/database-clock.js';
import { Database } from '../../platform/database/database.js';
import { Problem } from '../../platform/problem.js';
import { ThrottledLog } from '../../platform/throttled-log.js';
import { findSales, type Sale } from '../../stock/index.js';
import { periodAt, type SalePeriod } from './sale-period.js';
import { spliceSales } from './with-sales.js';

type Peek = () => Payload | undefined;

export const SALE_TAG = tagOf('flash_sale');

/**
 * The prices of flash sales. Each replica keeps the running and the coming sales in memory, and
 * picks from them by the database's clock. Cache entries hold regular prices only, and get their
 * sale prices on the way out. So a boundary voids no product, and needs no statement and no job.
 */
@Injectable()
export class SalePrices {
  private readonly log = new ThrottledLog('Sales');
  private readonly schedule: LocalCopy<Sale[]>;
  private last?: { sales: Sale[]; period: SalePeriod };
  /** For the last period, by the regular bytes. Each goes when its entry leaves memory. */
  private spliced = new WeakMap<Payload, Payload>();

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly cache: CacheService,
    private readonly database: Database,
    private readonly clock: DatabaseClock,
  ) {
    this.schedule = cache.localCopy({
      tags: [SALE_TAG],
      ttlSeconds: settings.CACHE_TTL_SECONDS,
      load: () => database.snapshot((db) => this.findOpenSales(db)),
    });
  }

  /**
   * It reflects every write answered before now, and is the same object until the next write or
   * boundary. A loader that calls it makes an entry that ends with either.
   */
  async current(): Promise<SalePeriod> {
    const sales = await this.schedule.get();
    return this.periodOf(sales, await this.clock.now());
  }

  /** The same with no promise, if nothing has to be read first. */
  peek(): SalePeriod | undefined {
    const sales = this.schedule.peek();
    const now = this.clock.peek();
    return sales && now !== undefined ? this.periodOf(sales, now) : undefined;
  }

  /** While the database is down: the last sales that were read, which still start and end on time. */
  lastKnown(): SalePeriod | undefined {
    return this.last && this.periodOf(this.last.sales, this.clock.estimate());
  }

  /** Takes any answer that holds products as `toPublic` gives them, and adds their sale prices. */
  async apply<T>(regular: Cached<T>): Promise<Cached<T>> {
    if (regular.payload.isNull) return regular;
    const [period, source] = await this.periodFor(regular.source);
    const peek = regular.peek && this.applying(regular.peek);
    return new Cached(this.splice(regular.payload, period), source, regular.key, peek);
  }

  private applying(peekRegular: Peek): Peek {
    return () => {
      const period = this.peek();
      const regular = period && peekRegular();
      return regular && this.splice(regular, period);
    };
  }

  /** An answer that is stale already does not wait for the database a second time. */
  private async periodFor(source: Source): Promise<[SalePeriod, Source]> {
    if (source === 'stale' && this.last) return [this.lastKnown()!, source];
    try {
      return [this.peek() ?? (await this.current()), source];
    } catch (error) {
      const isUnavailable = error instanceof Problem && error.status === 503;
      if (!isUnavailable || !this.last || this.cache.isLoading) throw error;
      return [this.lastKnown()!, 'stale'];
    }
  }

  private periodOf(sales: Sale[], now: number): SalePeriod {
    let { last } = this;
    if (last?.sales !== sales || now < last.period.from || now >= last.period.until) {
      this.last = last = { sales, period: periodAt(sales, now) };
      this.spliced = new WeakMap();
    }
    if (this.cache.isLoading) this.cache.currentLoad.validUntil(last.period.until, now);
    return last.period;
  }

  private splice(regular: Payload, period: SalePeriod): Payload {
    if (period.prices.size === 0) return regular;
    // A read that waited may come with an earlier period, whose bytes must not be kept.
    const kept = period === this.last?.period ? this.spliced : undefined;
    let payload = kept?.get(regular);
    if (payload) return payload;
    const json = spliceSales(regular.body, period);
    payload = json === regular.body ? regular : this.toPayload(json);
    kept?.set(regular, payload);
    return payload;
  }

  /** It is sent uncompressed until its gzip is ready. */
  private toPayload(json: Buffer): Payload {
    const { payload } = Cached.ofJson(json);
    payload
      .prepare('response')
      .catch((err: unknown) => this.log.warn('Could not compress', { err }));
    return payload;
  }

  private async findOpenSales(db: EntityManager): Promise<Sale[]> {
    const sql = `SELECT id FROM stock_sale WHERE ends_at > ${this.database.nowMs}`;
    const ids = (await db.query<{ id: number }[]>(sql)).map(({ id }) => id);
    return findSales(db, ids);
  }
}
