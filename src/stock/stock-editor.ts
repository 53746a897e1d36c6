import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { EventLog } from '../events/index.js';
import { chunksOf, runAll } from '../platform/database/bulk-sql.js';
import { Database } from '../platform/database/database.js';
import type { LineError } from '../platform/http/lines.js';
import { correctLine } from './operations/decide-correction.js';
import { Draft, type Cause } from './operations/draft.js';
import type { CountLine } from './operations/request.js';
import { errorOf } from './operations/refusals.js';
import { openOffers, soldOutEvents } from './sales/sold-out.js';
import { StockClock } from './stock-clock.js';
import { eventsOf } from './stock-events.js';
import { findItems } from './store/items.js';
import { selectLevels, toStock } from './store/levels.js';
import { listLocations } from './store/locations.js';
import { saveMoves } from './store/moves.js';
import { selectOffers, toOffers } from './store/offers.js';

/** What the ledger says of a change that no operation made. */
type Note = Pick<Cause, 'reference' | 'reason' | 'actor'>;

export const causeOf = (type: Cause['type'], note: Note): Cause => ({
  ...note,
  type,
  operation: null,
});

const LINES_PER_DRAFT = 2000;

/**
 * Changes quantities inside the caller's transaction, with no batch and no receipt. The SKUs stay
 * locked, and cannot sell, until that transaction ends.
 */
@Injectable()
export class StockEditor {
  constructor(
    private readonly database: Database,
    private readonly clock: StockClock,
    private readonly events: EventLog,
  ) {}

  /** Locks the SKUs, and writes the moves that `change` makes, with their ledger rows and events. */
  async edit(tx: EntityManager, skus: string[], change: (draft: Draft) => void): Promise<void> {
    if (skus.length === 0) return;
    const locked = await findItems(tx, skus, this.database.forUpdate);
    const draft = new Draft(this.clock.now(), {
      items: toStock(locked, await runAll(tx, selectLevels(skus))),
      locations: (await listLocations(tx)).map(({ code }) => code),
      offers: toOffers(await runAll(tx, selectOffers(skus, [], this.database.nowMs))),
      customerUnits: new Map(),
      receipts: new Map(),
      reservations: new Map(),
      orders: new Map(),
    });
    const wereOpen = openOffers(draft);
    change(draft);
    await runAll(tx, [
      ...saveMoves(draft, () => null),
      ...this.events.toStatements([...eventsOf(draft), ...soldOutEvents(draft, wereOpen)]),
    ]);
  }

  /** Applies the good lines of a count of any length. `changed` is how many altered a level. */
  async countIn(
    tx: EntityManager,
    lines: CountLine[],
    note: Note,
  ): Promise<{ changed: number; errors: (LineError & { index: number })[] }> {
    const cause = causeOf('count', note);
    const errors: (LineError & { index: number })[] = [];
    let changed = 0;
    // Rows are locked in key order, which avoids deadlocks.
    const bySku = [...lines.entries()].sort(
      ([, a], [, b]) => Number(a.sku > b.sku) - Number(a.sku < b.sku),
    );
    for await (const chunk of chunksOf(bySku, LINES_PER_DRAFT)) {
      const skus = chunk.map(([, { sku }]) => sku);
      await this.edit(tx, skus, (draft) => {
        for (const [index, line] of chunk) {
          const fault = correctLine(draft, line, cause);
          if (fault) errors.push({ index, ...errorOf(fault) });
        }
        changed += draft.moves.length;
      });
    }
    return { changed, errors: errors.sort((a, b) => a.index - b.index) };
  }
}
