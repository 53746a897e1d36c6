import { Injectable } from '@nestjs/common';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { detached } from '../../platform/async.js';
import { Database } from '../../platform/database/database.js';
import type { Audience } from '../audience.js';
import { findCategories } from './category-store.js';
import { groupByParent, toTree, type ChildrenByParent } from './category-views.js';
import type { CategoryNode } from './category.schemas.js';

/** With the 4 s that a read may take, a caller still has its answer within 5 s. */
const MAX_WAIT_MS = 750;

/**
 * The menu and the tree at every depth are made from the whole table, and one edit voids them all.
 * So callers share a read, and then build their trees one at a time.
 *
 * A caller never joins a read that has begun, which could lack a write that was answered before it
 * asked. It waits for that read to end, and shares the next with those who came meanwhile.
 */
@Injectable()
export class CategoryTrees {
  private running: Promise<unknown> = Promise.resolve();
  private next?: Promise<ChildrenByParent>;
  private readonly buildTurn = pLimit(1);

  constructor(private readonly database: Database) {}

  async find(depth: number, audience: Audience): Promise<CategoryNode[]> {
    const children = await (this.next ??= detached(() => this.readNext()));
    return this.buildTurn(async () => {
      // Other requests are answered between one tree and the next.
      await nextTurn();
      return toTree(children, depth, audience);
    });
  }

  private async readNext(): Promise<ChildrenByParent> {
    await Promise.race([this.running, sleep(MAX_WAIT_MS, undefined, { ref: false })]);
    this.next = undefined;
    const rows = this.database.snapshot(findCategories);
    // Only that it ended: its callers get its error, and its rows must not be kept.
    this.running = Promise.allSettled([rows]).then(() => undefined);
    return groupByParent(await rows);
  }
}
