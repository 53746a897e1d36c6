import { Injectable } from '@nestjs/common';
import { randomInt } from 'node:crypto';
import { Database } from '../../platform/database/database.js';
import { Problem } from '../../platform/problem.js';
import { Webhook, type Changes } from './webhook.entity.js';

const MAX_WEBHOOKS = 50;

@Injectable()
export class WebhookStore {
  constructor(private readonly database: Database) {}

  all(): Promise<Webhook[]> {
    return this.database.read((db) => db.find(Webhook, { order: { id: 'ASC' } }));
  }

  find(id: number): Promise<Webhook | null> {
    return this.database.read((db) => db.findOneBy(Webhook, { id }));
  }

  /** If another request takes the same slot first, the transaction is run again. */
  insert(fields: Omit<Webhook, 'id' | 'slot'>): Promise<Webhook> {
    return this.database.transaction(async (tx) => {
      const taken = (await tx.find(Webhook, { select: { slot: true } })).map(({ slot }) => slot);
      const free = [...Array(MAX_WEBHOOKS).keys()].filter((slot) => !taken.includes(slot));
      if (free.length === 0) {
        const detail = `A shop may have ${MAX_WEBHOOKS} webhooks. Delete one first.`;
        throw new Problem(409, 'too_many_webhooks', detail);
      }
      const row = { ...fields, slot: free[randomInt(free.length)]! };
      const { identifiers } = await tx.insert(Webhook, row);
      return { ...row, id: identifiers[0]!.id as number };
    });
  }

  /**
   * Locks the row, and stores the changes that `decide` makes of it. Returns the row as it then is,
   * or null if there is none or `decide` returned null.
   */
  change(id: number, decide: (stored: Webhook) => Changes | null): Promise<Webhook | null> {
    return this.database.transaction(async (tx) => {
      const select = tx.createQueryBuilder(Webhook, 'webhook').where({ id });
      // TypeORM refuses a row lock on SQLite, where the transaction already excludes every other.
      if (this.database.forUpdate) select.setLock('pessimistic_write');
      const stored = await select.getOne();
      const changes = stored && decide(stored);
      if (!changes) return null;
      if (Object.keys(changes).length > 0) await tx.update(Webhook, { id }, changes);
      return { ...stored, ...changes };
    });
  }

  async endLeasesOf(deliverer: string): Promise<void> {
    await this.database.transaction((tx) => tx.update(Webhook, { deliverer }, { leaseUntil: 0 }));
  }

  /** Returns whether there was such a webhook. */
  async remove(id: number): Promise<boolean> {
    const { affected } = await this.database.transaction((tx) => tx.delete(Webhook, { id }));
    return Boolean(affected);
  }
}
