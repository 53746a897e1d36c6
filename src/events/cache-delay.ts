import { FRESHNESS_MS } from '../cache/index.js';
import type { OutboxRow } from './store/outbox.js';

/** A tenth more than the window, because replicas' clocks do not run at quite the same rate. */
const DELAY_MS = FRESHNESS_MS * 1.1;

/**
 * Keeps a catalog event in the outbox until every replica's cache shows its change. Without that:
 * 1. A price change commits. For one freshness window, a replica may still give the old price.
 * 2. The event is numbered at once. Its reader fetches the product, or purges it from a CDN.
 * 3. It gets the old price, and no later event corrects that.
 */
export class CacheDelay {
  /** For each catalog row in the outbox, one delay after this replica first saw it committed. */
  private dueAt = new Map<number, number>();

  /** The rows before the first that must wait, and how long that one must. */
  split(rows: OutboxRow[]): { due: OutboxRow[]; waitMs?: number } {
    const now = performance.now();
    const ofCatalog = rows.filter((row) => row.ofCatalog);
    this.dueAt = new Map(ofCatalog.map(({ id }) => [id, this.dueAt.get(id) ?? now + DELAY_MS]));
    const early = ofCatalog.find(({ id }) => this.dueAt.get(id)! > now);
    if (!early) return { due: rows };
    return { due: rows.slice(0, rows.indexOf(early)), waitMs: this.dueAt.get(early.id)! - now };
  }
}
