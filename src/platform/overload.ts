import { Injectable } from '@nestjs/common';
import { ThrottledLog } from './throttled-log.js';

/** Readiness goes on naming a reason for this long, so that a probe cannot miss it. */
const RECENT_MS = 10_000;

/** The record of all work that was shed or refused for overload: for metrics, readiness and the log. */
@Injectable()
export class Overload {
  /** By reason, since this replica started. */
  readonly totals: Record<string, number> = {};
  private readonly lastAt = new Map<string, number>();
  private readonly log = new ThrottledLog('Overload');

  /** The reasons for which work was shed in the last ten seconds. */
  get recent(): string[] {
    const since = performance.now() - RECENT_MS;
    return [...this.lastAt].filter(([, at]) => at > since).map(([reason]) => reason);
  }

  /** `reason` becomes a metric's label, so it is a fixed name such as `stock_queue_full`. */
  record(reason: string, fields: object = {}): void {
    this.totals[reason] = (this.totals[reason] ?? 0) + 1;
    this.lastAt.set(reason, performance.now());
    this.log.warn(`Shedding work: ${reason}`, fields);
  }
}
