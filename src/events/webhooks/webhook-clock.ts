import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';

const SYNC_EVERY_MS = 60_000;

/** The database's time, so that replicas agree on leases and retries whatever their clocks say. */
@Injectable()
export class WebhookClock {
  private offsetMs = 0;
  private syncedAt = -Infinity;

  constructor(private readonly database: Database) {}

  /** In epoch milliseconds. */
  now(): number {
    return Date.now() + this.offsetMs;
  }

  /** Compares the two clocks, unless that was done in the last minute. */
  async sync(): Promise<void> {
    if (Math.abs(Date.now() - this.syncedAt) < SYNC_EVERY_MS) return;
    await this.database.read(async (db) => {
      const [{ now }] = await db.query<[{ now: number }]>(`SELECT ${this.database.nowMs} AS now`);
      this.syncedAt = Date.now();
      this.offsetMs = now - this.syncedAt;
    });
  }
}
