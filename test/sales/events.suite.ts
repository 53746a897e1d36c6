import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Database } from '../../src/platform/database/database.js';
import { SaleAnnouncer } from '../../src/sales/sale-announcer.js';
import { eventsOf } from '../events/feed-support.js';
import type { Shop } from '../support/shop.js';
import { addSale, addStocked, COMING, fromNow, HOUR } from './support.js';

export function eventsSuite(shop: Shop) {
  /** Stops the job, as if every replica were down, and returns a way to run it by hand. */
  async function stopJob() {
    const announcer = shop.app.get(SaleAnnouncer);
    await announcer.job.stop();
    onTestFinished(() => announcer.job.start());
    // Three at once, as replicas do without Redis. Those share no queue of writes.
    const queue = vi.spyOn(shop.app.get(Database), 'serializeWrites');
    queue.mockImplementation((work) => work());
    onTestFinished(() => queue.mockRestore());
    const run = () => Promise.all([1, 2, 3].map(() => announcer.job.options.work(() => false)));
    await run();
    return run;
  }
  const patch = (id: number, body: object) =>
    shop.admin.patch(`/flash-sales/${id}`).send(body).expect(200);
  const updated = ({ id, skus }: { id: number; skus: string[] }) => [
    'product.updated',
    { id, slug: expect.any(String), skus, changed: ['variants'] },
    null,
  ];

  describe('the feed', () => {
    it('has one start and one end, and the products whenever their answers change', async () => {
      const product = await addStocked(shop.admin);
      const run = await stopJob();
      const after = (work: () => PromiseLike<unknown>) =>
        eventsOf(shop, () => work().then(run).then(run));

      const { id } = await addSale(shop.admin, [{ sku: product.sku, quota: 1 }], COMING());
      expect(await eventsOf(shop, run)).toEqual([]);
      expect(await after(() => patch(id, { startsAt: 'now' }))).toEqual([
        ['flash_sale.started', { id }, null],
        updated(product),
      ]);
      expect(await after(() => patch(id, { items: [{ sku: product.sku, quota: 2 }] }))).toEqual([]);
      expect(await after(() => patch(id, { endsAt: fromNow(HOUR) }))).toEqual([updated(product)]);
      expect(await after(() => patch(id, { endsAt: 'now' }))).toEqual([
        ['flash_sale.ended', { id }, null],
        updated(product),
      ]);
    });

    it('has both for a sale that came and went unseen, and none for a deleted one', async () => {
      const product = await addStocked(shop.admin);
      const run = await stopJob();
      const deleted = await addSale(shop.admin, [product.sku], COMING());
      await shop.admin.delete(`/flash-sales/${deleted.id}`).expect(204);
      const { id } = await addSale(shop.admin, [product.sku]);
      await patch(id, { endsAt: 'now' });

      expect(await eventsOf(shop, run)).toEqual([
        ['flash_sale.started', { id }, null],
        ['flash_sale.ended', { id }, null],
        updated(product),
      ]);
      const pending = 'SELECT sale_id FROM stock_sale_pending WHERE sale_id IN (?, ?)';
      expect(await shop.sql(pending, [id, deleted.id])).toEqual([]);
    });
  });
}
