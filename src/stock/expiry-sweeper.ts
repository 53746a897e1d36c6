import { Injectable, Logger } from '@nestjs/common';
import type { OnApplicationBootstrap, OnModuleDestroy } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Database } from '../platform/database/database.js';
import { Problem } from '../platform/problem.js';
import { ReservationsService } from './reservations.service.js';
import { StockClock } from './stock-clock.js';
import { findOverdueIds } from './store/reservations.js';

const INTERVAL_MS = 500;
const PAGE_SIZE = 500;

/**
 * Puts the units of overdue reservations back on sale. Every replica sweeps, so there is no leader
 * to lose; an expiry is an operation like any other, and the second one changes nothing.
 */
@Injectable()
export class ExpirySweeper implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger('Stock');
  /** Later sweeps look past these, so a blocked SKU delays only its own reservations. */
  private readonly expiring = new Set<number>();
  private timer?: NodeJS.Timeout;
  private searching?: Promise<number[]>;

  constructor(
    private readonly database: Database,
    private readonly reservations: ReservationsService,
    private readonly clock: StockClock,
    private readonly host: HttpAdapterHost,
  ) {}

  onApplicationBootstrap(): void {
    // A command such as `audit` has no server, and must not change what it looks at.
    if (this.host.httpAdapter) this.timer = setInterval(() => void this.sweep(), INTERVAL_MS);
  }

  async onModuleDestroy(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    await Promise.allSettled([this.searching]);
  }

  /** Goes on for as long as it finds full pages. After a failure, the next sweep tries again. */
  async sweep(): Promise<void> {
    try {
      let ids: number[];
      do {
        const overdue = await (this.searching ??= this.search());
        ids = this.timer ? overdue.filter((id) => !this.expiring.has(id)) : [];
        await Promise.all(ids.map((id) => this.expire(id)));
      } while (ids.length >= PAGE_SIZE && this.timer);
    } catch (error) {
      if (!(error instanceof Problem)) this.logger.error('A sweep failed', { err: error });
    }
  }

  private search(): Promise<number[]> {
    return this.database
      .read((db) => findOverdueIds(db, this.clock.now(), this.expiring.size + PAGE_SIZE))
      .finally(() => (this.searching = undefined));
  }

  private expire(id: number): Promise<unknown> {
    this.expiring.add(id);
    return this.reservations.step(id, { kind: 'expire' }).finally(() => this.expiring.delete(id));
  }
}
