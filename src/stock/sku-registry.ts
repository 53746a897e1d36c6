import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { EventLog } from '../events/index.js';
import { chunksOf, runAll } from '../platform/database/bulk-sql.js';
import { Database } from '../platform/database/database.js';
import { levelOf, type InventoryPolicy, type Item } from './item.js';
import { levelsOf } from './locations/levels.js';
import { DEFAULT_LOCATION } from './locations/location.js';
import { moveOnHand } from './operations/effects.js';
import {
  holdConflicts,
  refuseIfAny,
  saleConflicts,
  unshippedConflicts,
  type SkuConflict,
} from './sku-conflicts.js';
import { StockClock } from './stock-clock.js';
import { causeOf, StockEditor } from './stock-editor.js';
import { findItems, insertItems, saveItems } from './store/items.js';
import { findMovedSkus, insertMovements, type Movement } from './store/ledger.js';
import { findStock } from './store/levels.js';

export interface SkuRegistration {
  sku: string;
  inventoryPolicy: InventoryPolicy;
  /** Counts only for a new SKU, or an uncounted one that becomes tracked: live stock is left alone. */
  initialQuantity?: number;
  /** Given if the SKU was not priced in it before. */
  newCurrency?: string;
}

const OPENING = 'initial quantity';

/**
 * Tells stock which SKUs exist, inside the caller's transaction. A row that changes stays locked,
 * and cannot sell, until that transaction ends, so these calls belong near its end.
 */
@Injectable()
export class SkuRegistry {
  constructor(
    private readonly database: Database,
    private readonly clock: StockClock,
    private readonly events: EventLog,
    private readonly editor: StockEditor,
  ) {}

  /** Creates or revives SKUs, and sets their policy. A SKU that needs no change is not locked. */
  async register(
    tx: EntityManager,
    skus: SkuRegistration[],
    reference?: string,
    actor: string | null = null,
  ): Promise<void> {
    const wanted = new Map(skus.map((entry) => [entry.sku, entry]));
    const asWanted = (item: Item): Item => {
      return { ...item, inventoryPolicy: wanted.get(item.sku)!.inventoryPolicy, retired: false };
    };
    for await (const chunk of chunksOf([...wanted.keys()].sort())) {
      const existing = await findItems(tx, chunk);
      await this.refuseIfInSale(
        tx,
        existing.map(({ sku }) => wanted.get(sku)!),
      );
      const outdated = existing
        .filter((item) => item.retired || item.inventoryPolicy !== asWanted(item).inventoryPolicy)
        .map((item) => item.sku);
      const locked = await findItems(tx, outdated, this.database.forUpdate);
      await saveItems(tx, locked.map(asWanted));
      const tracked = locked.filter((item) => asWanted(item).inventoryPolicy !== 'untracked');
      const uncounted = await findUncounted(tx, tracked);
      const cause = causeOf('count', { reference: reference ?? null, reason: OPENING, actor });
      await this.editor.edit(tx, [...uncounted], (draft) => {
        for (const item of draft.rows.items.values()) {
          moveOnHand(
            draft,
            item,
            DEFAULT_LOCATION,
            wanted.get(item.sku)!.initialQuantity ?? 0,
            cause,
          );
        }
      });

      const known = new Set(existing.map((item) => item.sku));
      const fresh = chunk.filter((sku) => !known.has(sku)).map((sku) => wanted.get(sku)!);
      const created = await this.create(tx, fresh, reference ?? null, actor);

      // A reader has no level for a new SKU, and may have dropped that of a retired one.
      const events = [...created, ...locked.filter((item) => item.retired)]
        .filter((item) => item.onHand !== 0 || item.reserved !== 0)
        .map((item) => ({ type: 'stock.changed', data: levelOf(item) }) as const);
      await this.events.append(tx, events, actor);
    }
  }

  /** Takes SKUs off sale, keeping their quantities and ledger. Refuses if one is reserved. */
  async retire(tx: EntityManager, skus: string[]): Promise<void> {
    for await (const chunk of chunksOf(skus.toSorted())) {
      // Locked first, so that no reservation can come between the check and the commit.
      const items = await findItems(tx, chunk, this.database.forUpdate);
      refuseIfAny(await holdConflicts(tx, chunk, this.clock.now()));
      const retired = items.map((item) => ({ ...item, retired: true }));
      await saveItems(tx, retired);
    }
  }

  /** Of retired SKUs too, with no lock. An uncounted SKU is untracked, and never had a quantity. */
  async levels(
    db: EntityManager,
    skus: string[],
  ): Promise<Map<string, { onHand: number; isUncounted: boolean }>> {
    const items = await findItems(db, skus);
    const uncounted = await findUncounted(db, items);
    return new Map(
      items.map(({ sku, onHand }) => [sku, { onHand, isUncounted: uncounted.has(sku) }]),
    );
  }

  /** All that would now refuse these renames and changes of currency. It takes no lock. */
  async conflicts(
    db: EntityManager,
    renamed: string[],
    newCurrencies: ReadonlyMap<string, string>,
  ): Promise<SkuConflict[]> {
    return [
      ...(await holdConflicts(db, renamed, this.clock.now())),
      ...unshippedConflicts(await findStock(db, renamed)),
      ...(await saleConflicts(db, newCurrencies, this.database.nowMs)),
    ];
  }

  /** For renamed SKUs: moves what each old one has on hand to the new one, at every location. */
  async passOn(
    tx: EntityManager,
    renames: { from: string; to: string }[],
    reference: string | null = null,
    actor: string | null = null,
  ): Promise<void> {
    const cause = causeOf('adjustment', { reference, reason: 'SKU renamed', actor });
    for await (const chunk of chunksOf(renames)) {
      const skus = chunk.flatMap(({ from, to }) => [from, to]);
      await this.editor.edit(tx, skus, (draft) => {
        for (const rename of chunk) {
          const [from, to] = [draft.rows.items.get(rename.from), draft.rows.items.get(rename.to)];
          if (!from || !to) continue;
          refuseIfAny(unshippedConflicts([from]));
          for (const { location, onHand } of levelsOf(from)) {
            moveOnHand(draft, from, location, -onHand, cause);
            moveOnHand(draft, to, location, onHand, cause);
          }
        }
      });
    }
  }

  private async refuseIfInSale(tx: EntityManager, skus: SkuRegistration[]): Promise<void> {
    const currencies = new Map(
      skus.flatMap(({ sku, newCurrency }) => (newCurrency ? [[sku, newCurrency] as const] : [])),
    );
    // Locked first, so that no sale can come between the check and the commit.
    await findItems(tx, [...currencies.keys()], this.database.forUpdate);
    refuseIfAny(await saleConflicts(tx, currencies, this.database.nowMs));
  }

  private async create(
    tx: EntityManager,
    skus: SkuRegistration[],
    reference: string | null,
    actor: string | null,
  ): Promise<Item[]> {
    const items = skus.map(({ sku, inventoryPolicy, initialQuantity = 0 }): Item => {
      return { sku, inventoryPolicy, onHand: initialQuantity, reserved: 0, retired: false };
    });
    const opening = ({ sku, onHand }: Item): Movement => ({
      sku,
      type: 'count',
      location: DEFAULT_LOCATION,
      onHandDelta: onHand,
      reservedDelta: 0,
      unshippedDelta: 0,
      reason: OPENING,
      reference,
      actor,
      operationId: null,
      createdAt: this.clock.now(),
    });
    await insertItems(tx, items);
    await runAll(tx, insertMovements(items.filter((item) => item.onHand !== 0).map(opening)));
    return items;
  }
}

async function findUncounted(db: EntityManager, items: Item[]): Promise<Set<string>> {
  const empty = items.filter((item) => item.inventoryPolicy === 'untracked' && item.onHand === 0);
  const skus = empty.map(({ sku }) => sku);
  const moved = await findMovedSkus(db, skus);
  return new Set(skus.filter((sku) => !moved.has(sku)));
}
