import { Injectable, Logger } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { CacheService, tagOf, type Tag } from '../cache/index.js';
import { EventLog, type NewEvent } from '../events/index.js';
import { Database, type WorkOptions } from '../platform/database/database.js';
import { lockCatalog } from './catalog-guard.js';

/** A line of the log names this many products or categories. The events name them all. */
const MAX_LOGGED_IDS = 100;

export type CatalogEvent = NewEvent & { type: `${'product' | 'category'}.${string}` };

export interface Edit<T> {
  result: T;
  /** One for each product and category that changed. Their cache entries are voided. */
  events: CatalogEvent[];
  /** What to void besides. */
  tags?: Tag[];
}

/** The one way to change the catalog, so that no change misses the cache, the feed or the log. */
@Injectable()
export class CatalogEditor {
  private readonly logger = new Logger('Catalog');
  private first?: (tx: EntityManager) => Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly cache: CacheService,
    private readonly eventLog: EventLog,
  ) {}

  /** Gives every edit a first step, under the guard. */
  beforeEachEdit(step: (tx: EntityManager) => Promise<void>): void {
    this.first = step;
  }

  /**
   * Runs `work` in a transaction that holds the catalog's guard row. One such transaction in each
   * replica waits for that row. The others wait in the process, so that an import cannot make them
   * fill the connection pool.
   */
  async edit<T>(
    actor: string | null,
    work: (tx: EntityManager) => Promise<Edit<T>>,
    options?: WorkOptions,
  ): Promise<T> {
    const { result, events } = await this.database.serializeWrites(() =>
      this.cache.write(async (tx) => {
        await lockCatalog(tx);
        await this.first?.(tx);
        const edit = await work(tx);
        await this.eventLog.append(tx, edit.events, actor);
        return { result: edit, tags: edit.events.map(tagOfEvent).concat(edit.tags ?? []) };
      }, options),
    );
    this.log(events, actor);
    return result;
  }

  /** After the commit, since a transaction may be rolled back or run again. */
  private log(events: CatalogEvent[], actor: string | null): void {
    for (const type of new Set(events.map((event) => event.type))) {
      const ids = events.filter((event) => event.type === type).map(({ data }) => data.id);
      this.logger.log(type, { actor, count: ids.length, ids: ids.slice(0, MAX_LOGGED_IDS) });
    }
  }
}

function tagOfEvent({ type, data }: CatalogEvent): Tag {
  return tagOf(type.startsWith('product.') ? 'product' : 'category', data.id);
}
