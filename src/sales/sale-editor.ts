import { Inject, Injectable, Logger } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { CacheService } from '../cache/index.js';
import { SALE_TAG } from '../catalog/sale-prices/sale-prices.js';
import { SETTINGS, type Settings } from '../platform/config/settings.js';
import { Database } from '../platform/database/database.js';
import { Problem } from '../platform/problem.js';
import { readTime, SaleRegistry, type Sale } from '../stock/index.js';
import { addPending, removePending } from './pending-store.js';
import { countOpenItems, findOwners } from './sale-store.js';
import { changedTerms, newTerms, type Facts } from './sale-terms.js';
import { readSales } from './sale-views.js';
import type { AdminSale, NewSale, SaleChanges } from './sale.schemas.js';

/** Every replica keeps these in memory, and reads them again after each write of a sale. */
const MAX_OPEN_ITEMS = 50_000;

/** The writes of sales. They do not take the catalog's guard, so an import cannot hold one up. */
@Injectable()
export class SaleEditor {
  private readonly logger = new Logger('Sales');

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly cache: CacheService,
    private readonly database: Database,
    private readonly registry: SaleRegistry,
  ) {}

  async create(input: NewSale, actor: string | null): Promise<AdminSale> {
    const sale = await this.write(async (tx) => this.view(tx, await this.createIn(tx, input)));
    this.log('flash_sale.created', sale, actor);
    return sale;
  }

  /** For a caller that is in a cache write of its own, and voids {@link SALE_TAG}. */
  async createIn(tx: EntityManager, input: NewSale): Promise<Sale> {
    const sale = await this.registry.create(tx, skusIn(input), async () => {
      const facts = await this.factsFor(tx, input);
      const terms = newTerms(input, facts);
      await checkRoom(tx, terms.items.length, facts);
      return terms;
    });
    await addPending(tx, sale.id);
    return sale;
  }

  async update(id: number, changes: SaleChanges, actor: string | null): Promise<AdminSale> {
    const sale = await this.write(async (tx) => {
      const after = await this.registry.update(tx, id, skusIn(changes), async (current) => {
        const facts = await this.factsFor(tx, changes);
        const terms = changedTerms(current, changes, facts);
        await checkRoom(tx, terms.items.length - current.items.length, facts);
        return terms;
      });
      return this.view(tx, after);
    });
    this.log('flash_sale.updated', sale, actor);
    return sale;
  }

  async remove(id: number, actor: string | null): Promise<void> {
    await this.write(async (tx) => {
      await this.registry.remove(tx, id);
      await removePending(tx, id);
    });
    this.logger.log('flash_sale.deleted', { actor, id });
  }

  private write<T>(work: (tx: EntityManager) => Promise<T>): Promise<T> {
    return this.cache.write(async (tx) => ({ result: await work(tx), tags: [SALE_TAG] }));
  }

  private async factsFor(tx: EntityManager, changes: SaleChanges): Promise<Facts> {
    const currencies = new Map<string, string>();
    for (const [sku, { currency }] of await findOwners(tx, skusIn(changes))) {
      currencies.set(sku, currency ?? this.settings.CURRENCY);
    }
    return { currencies, now: await readTime(tx, this.database.nowMs) };
  }

  private async view(tx: EntityManager, { id }: Sale): Promise<AdminSale> {
    const [views] = await readSales(tx, [id], await readTime(tx, this.database.nowMs));
    return views!.admin;
  }

  private log(what: string, { id, startsAt, endsAt }: AdminSale, actor: string | null): void {
    this.logger.log(what, { actor, id, startsAt, endsAt });
  }
}

function skusIn({ items }: SaleChanges): string[] {
  return Array.from(items?.valid.values() ?? [], ({ sku }) => sku);
}

async function checkRoom(tx: EntityManager, added: number, { now }: Facts): Promise<void> {
  if (added <= 0 || (await countOpenItems(tx, now)) + added <= MAX_OPEN_ITEMS) return;
  const detail = `The running and coming sales may have ${MAX_OPEN_ITEMS} items together.`;
  throw new Problem(409, 'too_many_sale_items', detail);
}
