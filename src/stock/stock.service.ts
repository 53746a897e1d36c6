import { Injectable } from '@nestjs/common';
import { Database } from '../platform/database/database.js';
import { readCursor, toPage, type Page, type PageQuery } from '../platform/pagination.js';
import { Problem } from '../platform/problem.js';
import { id } from '../platform/schemas.js';
import { Scheduler } from './batching/scheduler.js';
import { levelOf, sku as skuSchema, type Level } from './item.js';
import { keyedOperation, type KeyedRequest, type Success } from './operations/operation.js';
import { findItems, searchItems } from './store/items.js';
import { searchMovements, type MovementFilter, type StoredMovement } from './store/ledger.js';

export type MovementView = Omit<StoredMovement, 'createdAt'> & { createdAt: string };

/** Quantities and the ledger. Nothing here is cached. */
@Injectable()
export class StockService {
  constructor(
    private readonly database: Database,
    private readonly scheduler: Scheduler,
  ) {}

  apply(key: string, request: KeyedRequest, actor: string | null): Promise<Success> {
    return this.scheduler.submit(keyedOperation(key, request, actor));
  }

  async level(sku: string): Promise<Level> {
    const [item] = await this.database.read((db) => findItems(db, [sku]));
    if (!item || item.retired) throw Problem.notFound('sku', sku);
    return levelOf(item);
  }

  async levels({ sku, limit, cursor }: PageQuery & { sku?: string[] }): Promise<Page<Level>> {
    const afterSku = readCursor(cursor, skuSchema) ?? '';
    const items = await this.database.read((db) => searchItems(db, sku, afterSku, limit + 1));
    return toPage(items.map(levelOf), limit, (level) => level.sku);
  }

  async movements(query: PageQuery & MovementFilter): Promise<Page<MovementView>> {
    const afterId = readCursor(query.cursor, id) ?? 0;
    const rows = await this.database.read((db) =>
      searchMovements(db, query, afterId, query.limit + 1, this.database.forceIndex),
    );
    const views = rows.map((row) => ({ ...row, createdAt: new Date(row.createdAt).toISOString() }));
    return toPage(views, query.limit, (movement) => movement.id);
  }
}
