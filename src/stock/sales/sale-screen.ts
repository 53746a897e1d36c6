import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Database } from '../../platform/database/database.js';
import type { Problem } from '../../platform/problem.js';
import type { Draft } from '../operations/draft.js';
import type { KeyedOperation, Operation } from '../operations/operation.js';
import { isSaleOrder, type OrderRequest } from '../operations/request.js';
import { refusalOf } from '../operations/refusals.js';
import { planOrder } from '../operations/plan-order.js';
import { StockClock } from '../stock-clock.js';
import { peekDraft } from '../store/draft-store.js';
import { unitsOnOffer } from './sale.js';
import { openOffers } from './sold-out.js';

/** For how long an offer that was seen open is taken to be so. A wrong guess costs only time. */
const OPEN_FOR_MS = 100;
const MAX_REMEMBERED = 10_000;

/**
 * Refuses the orders that a sale would refuse, from one snapshot, with no row lock and no commit.
 * It accepts none: the rest go on to a batch, which decides them again under its locks.
 */
@Injectable()
export class SaleScreen {
  /** By SKU, the sale that was lately seen running, and the units that it had left. */
  private readonly open = new LRUCache<string, { saleId: number; units: number }>({
    max: MAX_REMEMBERED,
    ttl: OPEN_FOR_MS,
  });

  constructor(
    private readonly database: Database,
    private readonly clock: StockClock,
  ) {}

  /** While a sale sells, its batches keep it known as open, and its orders skip the screen. */
  isLikelyRefused({ request }: Operation): boolean {
    if (!isSaleOrder(request)) return false;
    return request.items.some(({ sku, quantity, flashSaleId }) => {
      const open = this.open.get(sku);
      return flashSaleId && (open?.saleId !== flashSaleId || open.units < quantity);
    });
  }

  /** For each of these orders its refusal, or undefined if a batch must decide it. */
  async refusals(operations: KeyedOperation[]): Promise<(Problem | undefined)[]> {
    const draft = await this.database.pipeline((tx) => peekDraft(tx, operations, this.clock.now()));
    this.observe(draft);
    const { receipts } = draft.rows;
    return operations.map(({ request, key, otherKey }) => {
      // A winner's retry. Its batch waits for the first try's, and answers with the receipt.
      if (receipts.has(key) || receipts.has(otherKey)) return undefined;
      const { kind, items, options = {} } = request as OrderRequest;
      const { faults } = planOrder(draft, items, options, kind === 'reservation');
      return faults.length > 0 ? refusalOf(faults) : undefined;
    });
  }

  /** Notes which offers are open. It knows nothing of a SKU whose row the draft had to skip. */
  observe(draft: Draft): void {
    for (const sku of draft.rows.offers.keys()) {
      if (draft.rows.items.has(sku)) this.open.delete(sku);
    }
    for (const offer of openOffers(draft)) {
      const { sku, saleId, endsAt, readAt } = offer;
      if (endsAt - readAt <= OPEN_FOR_MS) continue;
      this.open.set(sku, { saleId, units: unitsOnOffer(offer, draft.rows.items.get(sku)) });
    }
  }
}
