import type { Operation } from '../operations/operation.js';

/** A SKU that this many operations of one batch need is being sold by other replicas too. */
const HOT_DEMAND = 4;
const PERIOD_MS = 1000;

/**
 * The SKUs that transactions have lately competed for. A mark lasts for the rest of its period and
 * all of the next. A wrong one costs only time.
 */
export class HotSkus {
  private current = new Set<string>();
  private previous = new Set<string>();
  private periodEndsAt = 0;

  /** Those of `skus` that are hot. */
  among(skus: string[]): string[] {
    this.forgetOld();
    return skus.filter((sku) => this.current.has(sku) || this.previous.has(sku));
  }

  mark(skus: string[]): void {
    this.forgetOld();
    for (const sku of skus) this.current.add(sku);
  }

  markPopular(batch: Operation[]): void {
    const demand = new Map<string, number>();
    for (const { skus } of batch) {
      for (const sku of skus) demand.set(sku, (demand.get(sku) ?? 0) + 1);
    }
    this.mark([...demand.keys()].filter((sku) => demand.get(sku)! >= HOT_DEMAND));
  }

  private forgetOld(): void {
    const now = performance.now();
    if (now < this.periodEndsAt) return;
    this.previous = now < this.periodEndsAt + PERIOD_MS ? this.current : new Set();
    this.current = new Set();
    this.periodEndsAt = now + PERIOD_MS;
  }
}
