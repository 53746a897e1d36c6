import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../../platform/database/database.js';
import type { Item } from '../item.js';
import { decideKeyed } from '../operations/decide-keyed.js';
import { decideStep } from '../operations/decide-step.js';
import { Draft } from '../operations/draft.js';
import type { Decision, Operation } from '../operations/operation.js';
import { StockClock } from '../stock-clock.js';
import { findItems } from '../store/items.js';

/** An operation is decided, or put off because another transaction has some of its SKUs. */
export type Verdict = Decision | { busySkus: string[] };

/** Decides a batch of operations in one transaction. The row locks are what prevents an oversell. */
@Injectable()
export class BatchWriter {
  constructor(
    private readonly database: Database,
    private readonly clock: StockClock,
  ) {}

  /**
   * Waits for the rows of `awaited`, which every operation of the batch needs, and for no others.
   * Only then does it ask for the batch, so that those who arrived during the wait are in it.
   * Calls `onWritten` just before the commit, and resolves after it, with a verdict for each operation.
   */
  write(awaited: string[], batch: () => Operation[], onWritten?: () => void): Promise<Verdict[]> {
    return this.database.transaction(async (tx) => {
      const locked = await findItems(tx, awaited, this.database.forUpdate);
      const items = new Map(locked.map((item) => [item.sku, item]));
      const operations = batch();
      const skus = operations.flatMap((operation) => operation.skus);
      const busy = await this.lockWithoutWaiting(tx, skus, items);

      const ready = operations.filter(({ skus }) => !skus.some((sku) => busy.has(sku)));
      const draft = await Draft.open(tx, items, ready, this.clock.now());
      const verdicts = operations.map((operation): Verdict => {
        const busySkus = operation.skus.filter((sku) => busy.has(sku));
        if (busySkus.length > 0) return { busySkus };
        return 'key' in operation ? decideKeyed(draft, operation) : decideStep(draft, operation);
      });
      await draft.save(tx);
      onWritten?.();
      return verdicts;
    });
  }

  /** Adds the rows that are free to `items`, and returns the SKUs of those that are not. */
  private async lockWithoutWaiting(
    tx: EntityManager,
    skus: string[],
    items: Map<string, Item>,
  ): Promise<Set<string>> {
    const skipLocked = this.database.forUpdate && `${this.database.forUpdate} SKIP LOCKED`;
    const missing = (): string[] => skus.filter((sku) => !items.has(sku));
    for (const item of await findItems(tx, missing(), skipLocked)) {
      items.set(item.sku, item);
    }
    // A skipped row looks like one that does not exist. A plain read tells them apart.
    return new Set((await findItems(tx, missing())).map((item) => item.sku));
  }
}
