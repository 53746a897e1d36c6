import { Injectable } from '@nestjs/common';
import { EventLog } from '../../events/index.js';
import { Database } from '../../platform/database/database.js';
import { LockWaitTimeout, type Pipeline } from '../../platform/database/pipeline.js';
import { ThrottledLog } from '../../platform/throttled-log.js';
import { decideKeyed } from '../operations/decide-keyed.js';
import { decideStep } from '../operations/decide-step.js';
import type { Draft } from '../operations/draft.js';
import type { Decision, Operation } from '../operations/operation.js';
import { skipsBadLines } from '../operations/request.js';
import { skusOf } from '../part.js';
import { SaleScreen } from '../sales/sale-screen.js';
import { openOffers, soldOutEvents } from '../sales/sold-out.js';
import { StockClock } from '../stock-clock.js';
import { StockCounters } from '../stock-counters.js';
import { eventsOf } from '../stock-events.js';
import { commitDraft, findExistingSkus, openDraft } from '../store/draft-store.js';

/** Many times what a batch keeps its rows for. Past it, the other transaction is not a batch. */
export const ROW_WAIT_MS = 250;

/** An operation is decided, or deferred because another transaction has some of its SKUs. */
export type Verdict = Decision | { busySkus: string[] };

export interface RowWait {
  /** The rows to wait for. Any others are taken only if they are free. */
  skus: string[];
  onLocked?: () => void;
}

/**
 * Decides a batch of operations in one transaction of two round trips: lock and read, then write
 * and commit. The row locks are what prevents an oversell.
 */
@Injectable()
export class BatchWriter {
  private readonly log = new ThrottledLog('Stock');

  constructor(
    private readonly database: Database,
    private readonly clock: StockClock,
    private readonly counters: StockCounters,
    private readonly events: EventLog,
    private readonly screen: SaleScreen,
  ) {}

  /** Resolves after the commit, with a verdict for each operation. */
  async write(operations: Operation[], wait: RowWait = { skus: [] }): Promise<Verdict[]> {
    if (operations.length === 0) return [];
    try {
      const verdicts = await this.database.pipeline((tx) => this.transact(tx, operations, wait));
      this.counters.batches++;
      this.counters.batchedOperations += verdicts.filter((each) => !('busySkus' in each)).length;
      return verdicts;
    } catch (error) {
      if (error instanceof LockWaitTimeout) {
        this.counters.rowWaitTimeouts++;
        this.log.warn('Another transaction is keeping a stock row; trying again without it', {
          reason: error.message,
        });
      }
      throw error;
    }
  }

  private async transact(tx: Pipeline, operations: Operation[], wait: RowWait): Promise<Verdict[]> {
    const draft = await openDraft(tx, operations, wait.skus, ROW_WAIT_MS, () => this.clock.now());
    wait.onLocked?.();
    const wereOpen = openOffers(draft);
    for (const operation of operations) catchUpWithEdits(draft, operation);

    // A row that was skipped looks like one that does not exist, and only a read tells them apart.
    const missing = operations.map(({ skus }) => skus.filter((sku) => !draft.rows.items.has(sku)));
    // Two kinds can write although a SKU is unknown, and so need that read first: a count that
    // skips bad lines, and an edit that finds its reservation overdue.
    const skips = operations.map(
      ({ request }) => skipsBadLines(request) || request.kind === 'edit',
    );
    const busy = await findExistingSkus(tx, missing.filter((_, at) => skips[at]).flat());
    const verdicts = operations.map((operation, at) => {
      if (missing[at]!.length === 0) return decide(draft, operation);
      return skips[at] ? deferOrDecide(draft, operation, busy) : undefined;
    });

    // Any other is deferred or refused, and writes nothing. Its read goes with the commit.
    const unseen = missing.filter((_, at) => !skips[at]).flat();
    const events = this.events.toStatements([
      ...eventsOf(draft),
      ...soldOutEvents(draft, wereOpen),
    ]);
    const existing = await commitDraft(tx, draft, events, unseen);
    this.screen.observe(draft);
    return operations.map((each, at) => verdicts[at] ?? deferOrDecide(draft, each, existing));
  }
}

/**
 * A reservation may have been edited since its operation learnt which SKUs to lock. The operation
 * then needs the new ones too, and is deferred unless this batch happens to have them.
 */
function catchUpWithEdits(draft: Draft, operation: Operation): void {
  const reservation = draft.rows.reservations.get(operation.reservationId ?? 0);
  if (reservation) operation.skus = skusOf(reservation.parts, operation.skus);
}

/** `existing` has those of the operation's SKUs that the draft lacks, and that exist all the same. */
function deferOrDecide(draft: Draft, operation: Operation, existing: Set<string>): Verdict {
  const busySkus = operation.skus.filter((sku) => existing.has(sku));
  return busySkus.length > 0 ? { busySkus } : decide(draft, operation);
}

function decide(draft: Draft, operation: Operation): Decision {
  return 'key' in operation ? decideKeyed(draft, operation) : decideStep(draft, operation);
}
