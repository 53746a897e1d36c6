import { expect, test } from 'vitest';
import { MAX_QUANTITY } from '../../src/stock/index.js';
import { keyedOperation } from '../../src/stock/operations/operation.js';
import type { Shop } from '../support/shop.js';
import { times } from '../support/steps.js';
import { blockRow, register, retire, rowIsAwaited, stockOf } from './support.js';

const codesOf = ({ errors }: any) => errors.map(({ sku, code }: any) => `${sku} ${code}`);

export function badLines(shop: Shop) {
  test('a refusal lists every bad line, and an unknown SKU decides its status', async () => {
    const stock = stockOf(shop);
    await register(shop, { few: 1, fewer: 0, enough: 9, withdrawn: 9 });
    await retire(shop, 'withdrawn');
    const lines = { few: 2, nobody: 1, enough: 1, withdrawn: 1 };
    const negated = { few: -2, nobody: -1, enough: -1, withdrawn: -1 };
    for (const answer of [stock.deduct(lines), stock.reserve(lines), stock.adjust(negated)]) {
      const { status, body } = await answer;
      expect([status, body.code]).toEqual([404, 'sku_not_found']);
      expect(codesOf(body)).toEqual([
        'few insufficient_stock',
        'nobody sku_not_found',
        'withdrawn sku_not_found',
      ]);
    }
    const { body } = await stock.deduct({ few: 2, enough: 1, fewer: 1 });
    expect(codesOf(body)).toEqual(['few insufficient_stock', 'fewer insufficient_stock']);
    expect(body.shortages).toEqual([
      { sku: 'few', requested: 2, available: 1 },
      { sku: 'fewer', requested: 1, available: 0 },
    ]);
    const tooMany = await stock.adjust({ few: MAX_QUANTITY, enough: MAX_QUANTITY });
    expect(codesOf(tooMany.body)).toEqual(['few invalid_request', 'enough invalid_request']);
    expect(await stock.level('enough')).toEqual([9, 0]);
  });

  test.each([
    ['counts', 5000, 'onHand'],
    ['deductions', 100, 'quantity'],
  ])('a 400 for %s names all %d malformed lines', async (path, count, field) => {
    const items = times(count, (n) => ({ sku: `m${n}`, [field]: -1 }));
    const { status, body } = await stockOf(shop).post(path, { items }, 'malformed');
    expect(status).toBe(400);
    expect(body.errors.map((each: any) => each.field)).toEqual(
      times(count, (n) => `items.${n}.${field}`),
    );
    expect(body.detail.length).toBeLessThan(2000);
  });

  test('a count that skips applies its good lines, once', async () => {
    const stock = stockOf(shop);
    await register(shop, { good: 1, moved: 1, negative: 1 });
    const items = [
      { sku: 'nobody', onHand: 5 },
      { sku: 'good', onHand: 5 },
      { sku: 'moved', onHand: 5, expectedOnHand: 2 },
      { sku: 'negative', onHand: -5 },
      { sku: 'good', onHand: 6 },
      null,
    ];
    const count = (changes = {}) =>
      stock.post('counts', { items, onError: 'skip', ...changes }, 'skipping');
    const first = await count();
    expect(first).toMatchObject({ status: 201, body: { items: [{ sku: 'good', onHand: 5 }] } });
    expect(codesOf(first.body)).toEqual([
      'negative invalid_request',
      'good invalid_request',
      'null invalid_request',
      'nobody sku_not_found',
      'moved count_mismatch',
    ]);
    const levels = await Promise.all(['good', 'moved', 'negative'].map((sku) => stock.level(sku)));
    expect(levels.map(([onHand]) => onHand)).toEqual([5, 1, 1]);

    await stock.deduct({ good: 1 });
    expect(await count()).toMatchObject({ replayed: true, body: first.body });
    expect(await stock.level('good')).toEqual([4, 0]);
    expect((await count({ items: items.slice(0, 3) })).status).toBe(422);
    const nothing = await stock.post('counts', { items: [null], onError: 'skip' }, 'no-good-line');
    expect(nothing).toMatchObject({ status: 201, body: { items: [], errors: [{ sku: null }] } });
  });

  test('onError is in the fingerprint and the answer only when given', async () => {
    const stock = stockOf(shop);
    await register(shop, { plain: 1 });
    expect((await stock.count({ plain: 2 }, { key: 'plain' })).body).not.toHaveProperty('errors');
    expect((await stock.count({ plain: 2 }, { key: 'plain', onError: 'skip' })).status).toBe(422);
    expect((await stock.count({ plain: 2 }, { onError: 'fail' })).body.errors).toEqual([]);
    // As version 0.1.0 stores it.
    const request = { kind: 'count' as const, items: [{ sku: 'plain', onHand: 2 }], malformed: [] };
    expect(keyedOperation('k', request, null).fingerprint).toBe('PL1pUscL0szgTrYar8W2gs');
  });

  test.runIf(shop.backend === 'mysql')('a locked row is waited for, not skipped', async () => {
    const stock = stockOf(shop);
    await register(shop, { locked: 1, free: 1 });
    const unblock = await blockRow(shop.env.DATABASE_URL!, 'locked');
    const counting = stock.count({ locked: 7, free: 7, nobody: 7 }, { onError: 'skip' });
    await Promise.race([rowIsAwaited(shop.env.DATABASE_URL!, 'locked'), counting]);
    await unblock();
    expect(codesOf((await counting).body)).toEqual(['nobody sku_not_found']);
    expect(await stock.level('locked')).toEqual([7, 0]);
  });
}
