import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { updateStatements } from '../../platform/database/bulk-sql.js';
import { Database } from '../../platform/database/database.js';
import { LockWaitTimeout } from '../../platform/database/pipeline.js';
import { Overload } from '../../platform/overload.js';
import { Problem } from '../../platform/problem.js';
import { ROW_WAIT_MS } from '../batching/batch-writer.js';
import { moveOnHand } from '../operations/effects.js';
import { causeOf, StockEditor } from '../stock-editor.js';
import { insertLocation, listLocations } from '../store/locations.js';
import { levelAt } from './levels.js';
import { DEFAULT_LOCATION, lastPriority, MAX_LOCATIONS, type Location } from './location.js';

const IS_EMPTY = 'l.on_hand = 0 AND l.reserved = 0 AND l.unshipped = 0';
/** A location has a row for each SKU that it ever stocked. */
const DELETE_TIMEOUT_MS = 30_000;

@Injectable()
export class LocationsService {
  constructor(
    private readonly database: Database,
    private readonly editor: StockEditor,
    private readonly overload: Overload,
  ) {}

  list(): Promise<Location[]> {
    return this.database.read(listLocations);
  }

  async findOne(code: string): Promise<Location> {
    const location = (await this.list()).find((each) => each.code === code);
    if (!location) throw Problem.notFound('location', code);
    return location;
  }

  /** Without a priority, it is used after all that exist. */
  create({
    code,
    name,
    priority,
  }: Omit<Location, 'priority'> & { priority?: number }): Promise<Location> {
    return this.database.transaction(async (tx) => {
      const existing = await listLocations(tx);
      if (existing.some((each) => each.code === code)) {
        throw new Problem(409, 'location_exists', `There is already a location "${code}".`);
      }
      if (existing.length >= MAX_LOCATIONS) {
        throw new Problem(
          409,
          'too_many_locations',
          `A shop has at most ${MAX_LOCATIONS} locations.`,
        );
      }
      const location = { code, name, priority: priority ?? lastPriority(existing) };
      await insertLocation(tx, location);
      return location;
    });
  }

  /**
   * Whoever stocks a location shares the lock of its row, and an import keeps that for long. Batches
   * would queue behind this update meanwhile, so it waits no longer than they do for each other.
   */
  async update(
    code: string,
    { code: sent = code, ...changes }: Partial<Location>,
  ): Promise<Location> {
    if (sent !== code) throw Problem.invalid('code', 'cannot be changed: the ledger has it');
    if (Object.keys(changes).length === 0) return this.findOne(code);
    const select = 'SELECT code FROM stock_location WHERE code = ?';
    try {
      await this.database.pipeline((tx) =>
        tx.commit({
          lock: [{ sql: tx.locking(select, ROW_WAIT_MS), values: [code] }],
          update: updateStatements('stock_location', [{ code, ...changes }], 'code'),
        }),
      );
    } catch (error) {
      if (!(error instanceof LockWaitTimeout)) throw error;
      this.overload.record('database_locked', { location: code });
      throw new Problem(503, 'database_busy', `Location "${code}" is being stocked. Try again.`);
    }
    return this.findOne(code);
  }

  /**
   * It takes no lock on the SKUs that are empty there. If a batch stocks one meanwhile, the foreign
   * key of `stock_level` fails whichever of the two comes second, and its rerun is refused.
   */
  async remove(code: string, actor: string | null): Promise<void> {
    if (code === DEFAULT_LOCATION) {
      throw new Problem(409, 'location_is_default', 'The location "default" cannot be deleted.');
    }
    const work = async (tx: EntityManager): Promise<void> => {
      await this.findOne(code);
      await refuseIfStocked(tx, code, 'retired = 0');
      await this.moveRetiredStock(tx, code, actor);
      await refuseIfStocked(tx, code, 'retired <> 0');
      await tx.query(
        'DELETE FROM stock_level WHERE location = ? AND on_hand = 0 AND reserved = 0 AND unshipped = 0',
        [code],
      );
      await tx.query('DELETE FROM stock_location WHERE code = ?', [code]);
    };
    await this.database.transaction(work, { timeoutMs: DELETE_TIMEOUT_MS });
  }

  /** No request can move the units of a SKU that has left the catalog. They go to `default`. */
  private async moveRetiredStock(
    tx: EntityManager,
    code: string,
    actor: string | null,
  ): Promise<void> {
    const cause = causeOf('transfer', { reference: null, reason: 'location deleted', actor });
    await this.editor.edit(tx, await findStocked(tx, code, 'retired <> 0'), (draft) => {
      for (const item of draft.rows.items.values()) {
        if (!item.retired) continue;
        const { onHand } = levelAt(item, code);
        moveOnHand(draft, item, code, -onHand, cause);
        moveOnHand(draft, item, DEFAULT_LOCATION, onHand, cause);
      }
    });
  }
}

async function refuseIfStocked(tx: EntityManager, code: string, condition: string): Promise<void> {
  const [sku] = await findStocked(tx, code, `${condition} LIMIT 1`);
  if (sku === undefined) return;
  const detail = `Location "${code}" has units of SKU ${JSON.stringify(sku)}. Transfer, ship or count them out first.`;
  throw new Problem(409, 'location_not_empty', detail, { sku });
}

async function findStocked(tx: EntityManager, code: string, rest: string): Promise<string[]> {
  const rows = await tx.query<{ sku: string }[]>(
    `SELECT sku FROM stock_level l JOIN stock_item USING (sku)
      WHERE location = ? AND NOT (${IS_EMPTY}) AND ${rest}`,
    [code],
  );
  return rows.map(({ sku }) => sku);
}
