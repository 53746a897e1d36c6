/** How long no batch waits for a row that may be stuck. Then one tries again, so none starves. */
const STUCK_MS = 1000;

/**
 * The SKUs whose rows a frozen replica or a long import may be keeping. A wait that times out does
 * not say for which row, so all of its rows are suspected, until a batch finds them free.
 */
export class StuckSkus {
  private suspects = new Set<string>();
  private until = 0;

  has(sku: string): boolean {
    return this.suspects.has(sku) && performance.now() < this.until;
  }

  suspect(skus: string[]): void {
    this.suspects = new Set([...[...this.suspects].filter((sku) => this.has(sku)), ...skus]);
    this.until = performance.now() + STUCK_MS;
  }

  /** A batch has locked all of `skus` but for `busySkus`. */
  clear(skus: string[], busySkus: string[]): void {
    if (this.suspects.size === 0) return;
    const busy = new Set(busySkus);
    for (const sku of skus) if (!busy.has(sku)) this.suspects.delete(sku);
  }
}
