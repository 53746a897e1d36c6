import { describe, expect, test } from 'vitest';
import type { Shop } from '../support/shop.js';
import { at, importsOf, lines } from './support.js';

const WOO =
  'ID,Type,SKU,Name,Published,Stock,Backorders allowed?,Sale price,Regular price,Parent,Attribute 1 name,Attribute 1 value(s)';

/** Files that say only some things about products that the shop has. */
export function partialFileTests(shop: Shop) {
  const { products, bySku, onHand, sell, totals } = importsOf(shop);
  const anyTime = { updatedAt: expect.any(String) };
  let next = 1000;

  /** A WooCommerce shop's rope in two lengths, and its hook, which is on sale and untracked. */
  async function ropeShop() {
    const id = (next += 10);
    const rows = {
      rope: `${id},variable,R${id},Rope ${id},1,,0,,,,Length,"5 m, 9 m"`,
      short: `${id + 1},variation,R${id}-5,Rope ${id} - 5 m,1,6,0,,11,R${id},Length,5 m`,
      long: `${id + 2},variation,R${id}-9,Rope ${id} - 9 m,1,6,1,,17,R${id},Length,9 m`,
      hook: `${id + 3},simple,H${id},Hook ${id},1,,0,3,4,,,`,
    };
    const load = (changes = {}) => products(lines(WOO, ...Object.values({ ...rows, ...changes })));
    await load().expect(200);
    const [short, long, hook] = [`R${id}-5`, `R${id}-9`, `H${id}`];
    return { id, rows, load, short, long, hook, rope: await bySku(short) };
  }

  const priced = (product: any, ...prices: string[]) => ({
    ...product,
    ...anyTime,
    variants: product.variants.map((variant: any, at: number) => ({
      ...variant,
      price: prices[at],
    })),
  });

  describe('a price list', () => {
    test.each([
      ['sku,price', '$short,12', '$long,18'],
      ['Variant SKU,Variant Price', '$long,18', '$short,12'],
      ['SKU;Regular price', '$short;12,00', '$long;18,00'],
      ['name,sku,price', 'Short rope,$short,12', 'Long rope,$long,18', 'Longest rope,NEW,25'],
      ['ID,SKU,Name,Regular price', '$0,,Rope,', '$1,$short,Rope,12', '$2,$long,Rope,18'],
      ['slug,sku,price', 'former,$short,12', 'former,$long,18'],
      ['ID,Regular price', '$1,12', '$2,18'],
      ['Type,SKU,Name,Regular price,Parent', 'variation,$short,A,12,X', 'variation,$long,B,18,X'],
      ['Handle,Option1 Name,Option1 Value,Price', '$slug,Length,9 m,18', '$slug,,5 m,12'],
    ])('with the columns %s changes the prices and nothing else', async (...rows) => {
      const { id, short, long, rope } = await ropeShop();
      const values: any = { short, long, slug: rope.slug, 0: id, 1: id + 1, 2: id + 2 };
      const before = await totals();
      await shop.anyone.get(`/products/${rope.id}`).expect(200);
      await products(lines(...rows).replace(/\$(\w+)/g, (_, name) => values[name])).expect(200);
      expect(await bySku(short)).toEqual(priced(rope, '12.00', '18.00'));
      expect(await totals()).toEqual(before);
      const { body } = await shop.anyone.get(`/products/${rope.id}`);
      expect(body.variants[0].price).toBe('12.00');
    });

    test('counts its rows, and says which it did not apply', async () => {
      const { short, long, hook } = await ropeShop();
      const { body } = await products(
        lines(
          'sku,price,barcode,vendor',
          `${short},11,,Knots`,
          `${long},,0042,`,
          `${hook},2,,`,
          'NOWHERE,1,,',
          ',1,,',
        ),
      );
      expect(body).toEqual({
        created: 0,
        updated: 2,
        unchanged: 1,
        warnings: [
          at(1, 'Ignored columns: "vendor"'),
          at(3, 'The price is blank, so it stays'),
          at(5, 'No variant has the SKU "NOWHERE"'),
          at(6, 'is blank'),
        ],
      });
      expect((await bySku(long)).variants[1]).toMatchObject({ price: '17.00', barcode: '0042' });
    });

    test('is refused for two prices of one SKU, and for a price in another currency', async () => {
      await products(lines('name,sku,price,currency', 'Sake,SAKE,900,JPY', 'Brie,BRIE,9,EUR'));
      const { body } = await products(lines('sku,price', 'SAKE,950', 'BRIE,$8', 'SAKE,990'));
      expect(body.errors).toEqual([at(3, 'its product in EUR'), at(4, 'but other values')]);
      await products(lines('sku,price,currency', 'BRIE,8,GBP')).expect(
        422,
        /GBP.*its product in EUR/,
      );
    });
  });

  describe('a column that the file lacks', () => {
    test('does not end a sale, or start one', async () => {
      const { id, hook } = await ropeShop();
      const after = async (columns: string, cells: string) => {
        const file = lines(`ID,Type,Name,${columns}`, `${id + 3},simple,Hook ${id},${cells}`);
        const { body } = await products(file).expect(200);
        const [{ price, compareAtPrice }] = (await bySku(hook)).variants;
        return [price, compareAtPrice, body.warnings];
      };
      expect(await after('Regular price', '4')).toEqual(['3.00', '4.00', []]);
      expect(await after('Regular price', '5')).toEqual(['3.00', '5.00', [at(2, 'still sells')]]);
      expect(await after('Sale price', '2')).toEqual(['2.00', '5.00', []]);
      expect(await after('Sale price', '')).toEqual(['5.00', null, []]);
    });

    test('does not stop backorders, start tracking or drop an option or a description', async () => {
      const { long, hook } = await ropeShop();
      await products(lines('SKU,Stock,Regular price', `${long},6,17`)).expect(200);
      await products(lines('Variant SKU,Variant Inventory Policy', `${hook},deny`)).expect(200);
      expect((await bySku(long)).variants[1].inventoryPolicy).toBe('continue');
      expect((await bySku(hook)).variants[0].inventoryPolicy).toBe('untracked');

      const columns = 'sku,price,option1_name,option1_value';
      await products(
        lines(`name,description,${columns},option2_name,option2_value`, 'Net,Long.,N,1,A,1,B,2'),
      );
      await products(lines(columns, 'N,1,A,3')).expect(200);
      await products(lines('ID,Type,SKU,Name,Short description', ',simple,N,Net,Short.')).expect(
        200,
      );
      expect(await bySku('N')).toMatchObject({
        description: 'Long.',
        variants: [{ options: { A: '3', B: '2' } }],
      });
    });

    test('leaves a new variant tracked like its siblings', async () => {
      const { rope } = await ropeShop();
      const { body } = await products(
        lines(
          'slug,name,sku,option1_name,option1_value,price',
          `${rope.slug},R,R-20,Length,20 m,30`,
        ),
      );
      expect(body.warnings).toEqual([at(2, 'tracked like the others')]);
      await sell('R-20', 1).expect(409);
    });
  });

  describe('what a file asks for and does not get', () => {
    test('a disabled variation, or one with no price, is said to sell still', async () => {
      const { rows, load, short, long, rope } = await ropeShop();
      const { body } = await load({
        short: rows.short.replace('m,1,', 'm,0,'),
        long: rows.long.replace(',17,', ',,'),
      });
      expect(body.warnings).toEqual([
        at(3, `disabled, but "${short}" still sells at 11.00`),
        at(4, `no regular price, but "${long}" still sells`),
      ]);
      expect(await bySku(short)).toEqual(rope);
    });

    test('a quantity opens a SKU that was never tracked, once, and no other', async () => {
      const { rows, load, short, hook } = await ropeShop();
      const counted = {
        short: rows.short.replace('1,6,', '1,0,'),
        hook: rows.hook.replace('1,,0', '1,25,0'),
      };
      const { body } = await load(counted);
      expect(body.warnings).toEqual([
        at(3, 'it keeps its stock of 6. To set it, send a stock file'),
      ]);
      expect([await onHand(short), await onHand(hook)]).toEqual([6, 25]);

      await sell(hook, 25).expect(201);
      await load().expect(200);
      await load(counted).expect(200);
      expect(await onHand(hook)).toBe(0);
    });
  });

  describe('a dry run', () => {
    test('lists each field that would change, and what would be created', async () => {
      const { id, rows, rope, long } = await ropeShop();
      const file = lines(
        WOO,
        rows.rope.replace(`Rope ${id}`, 'Line'),
        rows.short,
        rows.long.replace(',17,', ',19,'),
        '77001,simple,CLEAT,Cleat,1,2,0,,8,,,',
      );
      const { body } = await products(file, '?dryRun=true').expect(200);
      const update = { action: 'update', item: rope.slug };
      expect(body.changes).toEqual([
        { ...update, line: 2, field: 'name', from: `Rope ${id}`, to: 'Line' },
        { ...update, line: 4, sku: long, field: 'price', from: '17.00', to: '19.00' },
        {
          line: 5,
          action: 'create',
          item: 'cleat',
          to: { name: 'Cleat', published: true, listed: true },
        },
        {
          line: 5,
          action: 'create',
          item: 'cleat',
          sku: 'CLEAT',
          to: { price: '8.00', options: {}, inventoryPolicy: 'deny', quantity: 2 },
        },
      ]);
      expect(await bySku(long)).toEqual(rope);
    });

    test('lists 1,000 changes, and counts the rest', async () => {
      const rows = Array.from({ length: 510 }, (_, n) => `Dry ${n},DRY-${n},1`);
      const { body } = await products(lines('name,sku,price', ...rows), '?dryRun=true');
      expect([body.created, body.changes.length, body.changesOmitted]).toEqual([510, 1000, 20]);
    });
  });
}
