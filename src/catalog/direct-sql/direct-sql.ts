import { Inject, Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { BinlogFollower, type OutsideChanges } from '../../cache/index.js';
import { EventLog } from '../../events/index.js';
import { BackgroundJobs } from '../../platform/background-jobs.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { chunks, insertRows, type SqlRow } from '../../platform/database/bulk-sql.js';
import { Database } from '../../platform/database/database.js';
import { CatalogEditor, type Edit } from '../catalog-editor.js';
import { KEYS_TAG } from '../products/product-rows.js';
import { eventsOf, type Changes } from './events.js';
import { repairKeys } from './keys.js';
import { isOfProduct, summarizeCategories, summarizeProducts } from './summaries.js';

const JOB_EVERY_MS = 250;
/** Of products or categories. One edit takes one task for keys, and a few for events. */
const IDS_PER_TASK = 1000;
const EVENT_TASKS_PER_EDIT = 4;

/** These products, or all whose id is higher. */
type Keys = { ids: number[] } | { after: number };

/**
 * Gives direct SQL what a write through the API has: events, and new sort and search keys.
 *
 * Both need the catalog's guard. Without it:
 *
 * 1. SQL changes product 7, and the follower of the binary log reads the product for its event.
 * 2. A request deletes product 7, and appends `product.deleted`.
 * 3. The follower appends `product.updated`, which tells a reader that the product is back.
 *
 * But an import may hold the guard for minutes, and invalidations must not wait. So the follower
 * only leaves tasks in a table, and an edit does them.
 */
@Injectable()
export class DirectSql {
  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly database: Database,
    private readonly editor: CatalogEditor,
    private readonly events: EventLog,
    binlog: BinlogFollower,
    jobs: BackgroundJobs,
  ) {
    if (!settings.BINLOG) return;
    binlog.onOutsideChanges((tx, changes) => insertRows(tx, 'catalog_task', tasksFor(changes)));
    // So that a request's events come after those of all the SQL that shows by then.
    editor.beforeEachEdit((tx) => this.appendEvents(tx));
    jobs.add({
      name: 'direct-sql',
      everyMs: JOB_EVERY_MS,
      isDue: () => this.hasTasks(),
      work: (mustStop) => this.doTasks(mustStop),
    });
  }

  private async hasTasks(): Promise<boolean> {
    const sql = 'SELECT id FROM catalog_task LIMIT 1';
    return (await this.database.read((db) => db.query<unknown[]>(sql))).length > 0;
  }

  private async doTasks(mustStop: () => boolean): Promise<void> {
    do await this.editor.edit(null, (tx) => this.repairSomeKeys(tx));
    while (!mustStop() && (await this.hasTasks()));
  }

  private async appendEvents(tx: EntityManager): Promise<void> {
    for (const changes of await takeTasks<Changes>(tx, 'events', EVENT_TASKS_PER_EDIT)) {
      await this.events.append(tx, await eventsOf(tx, changes), null);
    }
  }

  private async repairSomeKeys(tx: EntityManager): Promise<Edit<void>> {
    const [task] = await takeTasks<Keys>(tx, 'keys', 1);
    if (task) await repairKeys(tx, 'ids' in task ? task.ids : await nextIds(tx, task.after));
    return { result: undefined, events: [], tags: task && [KEYS_TAG] };
  }
}

const toTask = (kind: 'events' | 'keys', details: Changes | Keys): SqlRow => ({
  kind,
  details: JSON.stringify(details),
});

function tasksFor({ rows, unknownIn }: OutsideChanges): SqlRow[] {
  const parts = [...chunks(summarizeProducts(rows), IDS_PER_TASK)];
  const areProductsUnknown = [...unknownIn].some(isOfProduct);
  const keys: Keys[] = areProductsUnknown
    ? [{ after: -1 }]
    : parts.map((products) => ({ ids: products.map(({ id }) => id) }));
  const categories = [...chunks(summarizeCategories(rows), IDS_PER_TASK)];
  const events: Changes[] =
    areProductsUnknown || unknownIn.has('category')
      ? ['unknown']
      : [
          ...categories.map((categories) => ({ categories })),
          ...parts.map((products) => ({ products })),
        ];
  return [
    ...events.map((each) => toTask('events', each)),
    ...keys.map((each) => toTask('keys', each)),
  ];
}

/** Deletes the oldest tasks of a kind, and returns their details. */
async function takeTasks<T>(tx: EntityManager, kind: string, limit: number): Promise<T[]> {
  const tasks = await tx.query<{ id: number; details: string }[]>(
    `SELECT id, details FROM catalog_task WHERE kind = ? ORDER BY id LIMIT ${limit}`,
    [kind],
  );
  for (const { id } of tasks) await tx.query('DELETE FROM catalog_task WHERE id = ?', [id]);
  return tasks.map(({ details }) => JSON.parse(details) as T);
}

/** One task's worth of ids. It leaves a new task for the rest. */
async function nextIds(tx: EntityManager, after: number): Promise<number[]> {
  const sql = `SELECT id FROM product WHERE id > ? ORDER BY id LIMIT ${IDS_PER_TASK}`;
  const ids = (await tx.query<{ id: number }[]>(sql, [after])).map(({ id }) => id);
  const last = ids[IDS_PER_TASK - 1];
  if (last !== undefined) await insertRows(tx, 'catalog_task', [toTask('keys', { after: last })]);
  return ids;
}
