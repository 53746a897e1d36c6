import { describe, expect, test } from 'vitest';
import { runCli } from '../../scripts/harness/index.js';
import { useShop } from '../support/shop.js';
import { fixturePath } from './support.js';

describe('catalog-service import', () => {
  const shop = useShop('sqlite');

  test('shows progress, warnings and a summary, and a running server sees the result', async () => {
    await shop.anyone.get('/products').expect(200, { items: [], nextCursor: null });
    const file = fixturePath('products-own.csv');
    const { code, output } = await runCli(['import', 'products', file], shop.env);
    expect(output).toContain('writing products');
    expect(output).toContain(`${file}:2: warning: New categories`);
    expect(output).toContain('Imported products: 2 created, 0 updated, 0 unchanged; 1 warning.');
    expect(code).toBe(0);
    expect((await shop.anyone.get('/products')).body.items).toMatchObject([{ slug: 'kettle' }]);
  });

  test('takes --dry-run and --replace', async () => {
    const before = await shop.sql('SELECT * FROM category');
    const file = fixturePath('categories-shopify.txt');
    const { output } = await runCli(
      ['import', 'categories', file, '--dry-run', '--replace'],
      shop.env,
    );
    expect(output).toContain(
      `nothing written: 3 created, 0 updated, 0 unchanged, ${before.length} removed`,
    );
    expect(await shop.sql('SELECT * FROM category')).toEqual(before);
  });

  test('lists the errors and fails', async () => {
    const file = fixturePath('categories-by-parent.csv');
    const { code, output } = await runCli(['import', 'products', file], shop.env);
    expect(output).toContain(`${file}:1: error: The column "price" is missing.`);
    expect(code).toBe(1);
  });
});
