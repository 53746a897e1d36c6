import { expect, test } from 'vitest';
import { MAX_QUANTITY } from '../../src/stock/index.js';
import type { Shop } from '../support/shop.js';
import { retryOn503, times } from '../support/steps.js';
import { register, stockOf, tally } from './support.js';

export function operations(shop: Shop) {
  test('a deduction takes all its lines or none, and names each shortage', async () => {
    const stock = stockOf(shop);
    await register(shop, { tea: 5, cup: 1, pot: 0 });
    const refused = await stock.deduct({ tea: 2, cup: 2, pot: 1 });
    expect(refused).toMatchObject({ status: 409, body: { code: 'insufficient_stock' } });
    expect(refused.body.shortages).toEqual([
      { sku: 'cup', requested: 2, available: 1 },
      { sku: 'pot', requested: 1, available: 0 },
    ]);
    const unknown = await stock.deduct({ tea: 1, saucer: 1 });
    expect(unknown).toMatchObject({ status: 404, body: { code: 'sku_not_found' } });

    const sold = await stock.deduct({ tea: 2, cup: 1 });
    expect(sold).toMatchObject({ status: 201, replayed: false });
    expect(sold.body).toMatchObject({
      id: expect.any(Number),
      items: [
        { sku: 'tea', quantity: 2, onHand: 3, reserved: 0, available: 3 },
        { sku: 'cup', quantity: 1, onHand: 0, reserved: 0, available: 0 },
      ],
    });
  });

  test('two lines of one SKU add up, so they cannot both take the last unit', async () => {
    const stock = stockOf(shop);
    await register(shop, { twice: 1 });
    const items = times(2, () => ({ sku: 'twice', quantity: 1 }));
    for (const path of ['deductions', 'reservations']) {
      const { body } = await stock.post(path, { items }, 'twice');
      expect(body.shortages).toEqual([{ sku: 'twice', requested: 2, available: 1 }]);
    }
    expect(await stock.level('twice')).toEqual([1, 0]);
    await stock.count({ twice: 2 });
    const { body } = await stock.post('deductions', { items }, 'twice');
    expect(body.items).toMatchObject([{ quantity: 2, onHand: 0 }]);
  });

  test('a count checks what it expects, and may go below what is reserved', async () => {
    const stock = stockOf(shop);
    await register(shop, { shelf: 5, rack: 5 });
    const held = await stock.reserve({ shelf: 4 });
    const count = (expectedOnHand: number) => {
      const items = [
        { sku: 'rack', onHand: 9 },
        { sku: 'shelf', onHand: 3, expectedOnHand },
      ];
      return stock.post('counts', { items }, 'stocktake');
    };
    expect((await count(6)).body).toMatchObject({
      code: 'count_mismatch',
      mismatches: [{ sku: 'shelf', expectedOnHand: 6, onHand: 5 }],
    });
    expect(await stock.level('rack')).toEqual([5, 0]);
    expect((await count(5)).body.items[1]).toMatchObject({ onHand: 3, available: -1 });
    expect((await stock.deduct({ shelf: 1 })).status).toBe(409);
    expect((await stock.step(held.body.id, 'confirm')).status).toBe(200);
    expect(await stock.level('shelf')).toEqual([-1, 0]);
  });

  test('a count takes 5,000 lines', async () => {
    const all = (onHand: number) => Object.fromEntries(times(5000, (n) => [`bulk-${n}`, onHand]));
    await register(shop, all(0));
    const { status, body } = await stockOf(shop).count(all(7));
    expect([status, body.items.length]).toEqual([201, 5000]);
    expect(await stockOf(shop).level('bulk-999')).toEqual([7, 0]);
  });

  test('an adjustment cannot take reserved units', async () => {
    const stock = stockOf(shop);
    await register(shop, { vase: 3 });
    await stock.reserve({ vase: 2 });
    const { body } = await stock.adjust({ vase: -2 });
    expect(body.shortages).toEqual([{ sku: 'vase', requested: 2, available: 1 }]);
    expect((await stock.adjust({ vase: -1 })).status).toBe(201);
    expect((await stock.adjust({ vase: 10 })).body.items).toEqual([
      { sku: 'vase', delta: 10, onHand: 12, reserved: 2, unshipped: 0, available: 10 },
    ]);
  });

  test('`continue` goes negative, and `untracked` sells without counting', async () => {
    const stock = stockOf(shop);
    await register(shop, { backorder: 1 }, 'continue');
    await register(shop, { ebook: 0 }, 'untracked');
    expect((await stock.deduct({ backorder: 3, ebook: 9 })).status).toBe(201);
    const held = await stock.reserve({ backorder: 1, ebook: 9 });
    expect([await stock.level('backorder'), await stock.level('ebook')]).toEqual([
      [-2, 1],
      [0, 0],
    ]);
    // A hold gives back what it took, whatever the policy has become.
    await register(shop, { ebook: 0 }, 'deny');
    await register(shop, { backorder: 0 }, 'untracked');
    expect((await stock.step(held.body.id, 'confirm')).status).toBe(200);
    expect(await stock.level('backorder')).toEqual([-3, 0]);
    expect(await stock.level('ebook')).toEqual([0, 0]);
  });

  test('no quantity grows past the largest', async () => {
    const stock = stockOf(shop);
    await register(shop, { full: MAX_QUANTITY, owed: -MAX_QUANTITY }, 'continue');
    const answers = [
      stock.adjust({ full: 1 }),
      stock.deduct({ owed: 1 }),
      stock.reserve({ owed: 1 }),
    ];
    expect(tally(await Promise.all(answers))).toEqual({ 400: 3 });
    expect((await stock.count({ owed: MAX_QUANTITY })).status).toBe(201);
  });

  test('a repeat gets the first answer as it was, and another request under its key gets 422', async () => {
    const stock = stockOf(shop);
    await register(shop, { pen: 9, ink: 9 });
    const first = await stock.deduct({ pen: 1, ink: 2 }, { key: 'order-1' });
    await stock.deduct({ pen: 8 });
    const again = await stock.deduct({ ink: 2, pen: 1 }, { key: 'order-1', reference: null });
    expect([again.status, again.replayed, again.body]).toEqual([201, true, first.body]);

    const others = await Promise.all([
      stock.deduct({ pen: 1, ink: 3 }, { key: 'order-1' }),
      stock.deduct({ pen: 1, ink: 2 }, { key: 'order-1', reference: 'other' }),
      stock.reserve({ pen: 1, ink: 2 }, { key: 'order-1' }),
      stock.count({ pen: 1, ink: 2 }, { key: 'order-1' }),
    ]);
    expect(others.map(({ body }) => body.code)).toEqual(times(4, () => 'idempotency_key_reused'));
    expect(await stock.level('ink')).toEqual([7, 0]);
  });

  test('one key sent many times at once has one effect', async () => {
    const stock = stockOf(shop);
    await register(shop, { once: 1 });
    const answers = await Promise.all(times(20, () => stock.deduct({ once: 1 }, { key: 'once' })));
    expect(tally(answers)).toEqual({ 201: 20 });
    expect(answers.filter(({ replayed }) => !replayed)).toHaveLength(1);
    expect(new Set(answers.map(({ body }) => JSON.stringify(body))).size).toBe(1);
  });

  test('keys and SKUs that differ in case, an accent or a space are different', async () => {
    const stock = stockOf(shop);
    const skus = ['cafe', 'CAFE', 'café', 'cafe ', "a/b c?'%\\", '__proto__', '😀'.repeat(255)];
    await register(shop, Object.fromEntries(skus.map((sku, at) => [sku, at + 1])));
    for (const [at, sku] of skus.entries()) expect(await stock.level(sku)).toEqual([at + 1, 0]);
    for (const key of ['key', 'KEY', 'kéy']) {
      expect(await stock.deduct({ 'cafe ': 1 }, { key })).toMatchObject({ replayed: false });
    }
    expect([await stock.level('cafe'), await stock.level('cafe ')]).toEqual([
      [1, 0],
      [1, 0],
    ]);
  });

  test.each([
    ['"o-1"', 'o-1'],
    ['o-2', '"o-2"'],
    ['"say \\"o\\\\3\\""', 'say "o\\3"'],
    ['say "o\\4"', '"say \\"o\\\\4\\""'],
  ])('the keys %s and %s are one key', async (first, second) => {
    const stock = stockOf(shop);
    await register(shop, { [first]: 5 });
    const { body } = await stock.deduct({ [first]: 1 }, { key: first });
    for (const key of [first, second]) {
      expect(await stock.deduct({ [first]: 1 }, { key })).toMatchObject({ replayed: true, body });
    }
    expect(await stock.level(first)).toEqual([4, 0]);
    // As it was sent, which is all that a 0.1 replica would look for.
    const stored = 'SELECT idempotency_key FROM stock_operation WHERE id = ?';
    expect(await shop.sql(stored, [body.id])).toEqual([{ idempotency_key: first }]);
  });

  test('a key that is stored in both spellings replays the answer of each', async () => {
    const stock = stockOf(shop);
    await register(shop, { spelt: 5 });
    const bare = await stock.deduct({ spelt: 1 }, { key: 'both' });
    const quoted = await stock.deduct({ spelt: 1 }, { key: 'renamed' });
    await shop.sql('UPDATE stock_operation SET idempotency_key = ? WHERE id = ?', [
      '"both"',
      quoted.body.id,
    ]);
    expect((await stock.deduct({ spelt: 1 }, { key: 'both' })).body).toEqual(bare.body);
    expect((await stock.deduct({ spelt: 1 }, { key: '"both"' })).body).toEqual(quoted.body);
  });

  test('counts of the longest SKUs, with text like SQL, fit in their batches', async () => {
    const counted = Object.fromEntries(times(900, (n) => [`${n}';?`.padEnd(255, '\\€'), n]));
    await register(shop, counted);
    const answers = await Promise.all(
      times(6, (n) => retryOn503(() => stockOf(shop).count(counted, { key: `longest-${n}` }))),
    );
    expect(answers.map(({ status, body }) => [status, body.code ?? body.items.length])).toEqual(
      times(6, () => [201, 900]),
    );
  });
}
