import { Injectable } from '@nestjs/common';
import { Database } from '../platform/database/database.js';
import { readCursor, toPage, type Page, type PageQuery } from '../platform/pagination.js';
import { Problem } from '../platform/problem.js';
import { id } from '../platform/schemas.js';
import { Scheduler } from './batching/scheduler.js';
import { sku as skuSchema, type Level } from './item.js';
import { levelAt, totalOf, type LocationLevel } from './locations/levels.js';
import { LocationsService } from './locations/locations.service.js';
import { keyedOperation, type Success } from './operations/operation.js';
import type { KeyedRequest } from './operations/request.js';
import { searchMovements, type MovementFilter, type StoredMovement } from './store/ledger.js';
import { findStock, pageOfStock, type StockFilter } from './store/levels.js';

export type MovementView = Omit<StoredMovement, 'createdAt'> & { createdAt: string };

/** Quantities and the ledger. Nothing here is cached. */
@Injectable()
export class StockService {
  constructor(
    private readonly database: Database,
    private readonly scheduler: Scheduler,
    private readonly locations: LocationsService,
  ) {}

  apply(key: string, request: KeyedRequest, actor: string | null): Promise<Success> {
    return this.scheduler.submit(keyedOperation(key, request, actor));
  }

  async level(sku: string): Promise<Level & { locations: LocationLevel[] }> {
    const [item] = await this.database.read((db) => findStock(db, [sku]));
    if (!item || item.retired) throw Problem.notFound('sku', sku);
    const locations = (await this.locations.list()).map(({ code }) => levelAt(item, code));
    return { ...totalOf(item), locations };
  }

  /** The totals, or with `location` the levels there. */
  async levels(query: PageQuery & StockFilter): Promise<Page<Level>> {
    const { location, limit } = query;
    const afterSku = readCursor(query.cursor, skuSchema) ?? '';
    if (location) await this.locations.findOne(location);
    const items = await this.database.read((db) => pageOfStock(db, afterSku, limit + 1, query));
    const levels = items.map((item) =>
      location ? { sku: item.sku, ...levelAt(item, location) } : totalOf(item),
    );
    return toPage(levels, limit, (level) => level.sku);
  }

  async movements(query: PageQuery & MovementFilter): Promise<Page<MovementView>> {
    const afterId = readCursor(query.cursor, id);
    const rows = await this.database.read((db) =>
      searchMovements(db, query, afterId, query.limit + 1, this.database.forceIndex),
    );
    const views = rows.map((row) => ({ ...row, createdAt: new Date(row.createdAt).toISOString() }));
    return toPage(views, query.limit, (movement) => movement.id);
  }
}
