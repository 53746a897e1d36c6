import { describe, expect, test } from 'vitest';
import { exported } from '../export/support.js';
import type { Shop } from '../support/shop.js';
import { at, importsOf, lines } from './support.js';

/** Lists as people type them, or cut them out of an export. */
export function typedListTests(shop: Shop) {
  describe('a typed list', () => {
    const { products, product, bySku, sell, totals } = importsOf(shop);
    let serial = 0;

    /** A vest in two sizes, on sale. In the files that `send` takes, `#` is its number. */
    async function vestShop(currency = 'USD') {
      const n = String(++serial);
      const send = (...rows: string[]) => products(lines(...rows).replaceAll('#', n));
      await send(
        'slug,name,vendor,images,image_alt,category,currency,sku,option1_name,option1_value,price,compare_at_price,qty',
        `vest#,Vest #,Loom,/v.jpg,Front,Wear,${currency},VS#,Size,S,10,15,3`,
        'vest#,,,,,,,VM#,,M,10,15,4',
      ).expect(200);
      const vest = () => product(`vest${n}`);
      const prices = async () => (await vest()).variants.map(({ price }: any) => price);
      return { n, send, vest, prices, before: await vest() };
    }

    test.each([
      ['sku,sale_price,stock', 'VS#,8,'],
      ['SKU,Regular price,Sale price,Stock', 'VS#,,8,'],
      ['Handle,Option1 Value,Variant Price', 'vest#,S,8'],
      ['sku,option1_value,price', 'VS#,S,8'],
      ['sku,name,price', 'VS#,Vest - S,8', 'VM#,Vest - M,', ',Shirts,'],
      ['sku,name,price', 'VS#,,8'],
    ])('%s changes one price, and nothing else', async (...rows) => {
      const { send, vest, before } = await vestShop();
      const held = await totals();
      await send(...rows).expect(200);
      const [small, medium] = before.variants;
      expect((await vest()).variants).toEqual([{ ...small, price: '8.00' }, medium]);
      expect(await totals()).toEqual(held);
    });

    test("an export that lost its product's first row clears nothing", async () => {
      const { n, send, vest, before } = await vestShop();
      const [header, ...rows] = (await exported(shop, 'products')).toString().split('\r\n');
      const row = rows.find((each) => each.includes(`,VM${n},`))!.replace('10.00', '12');
      await send(header!, row).expect(200, { created: 0, updated: 1, unchanged: 0, warnings: [] });
      const variants = [before.variants[0], { ...before.variants[1], price: '12.00' }];
      expect(await vest()).toEqual({ ...before, variants, updatedAt: expect.any(String) });
      await send(header!, row.replaceAll(n, '0')).expect(422, /name is blank on every row/);
    });

    test('gives two products of one name their own prices', async () => {
      await products(lines('slug,name,sku,price', 'jar,Jar,JAR-A,1', 'jar-2,Jar,JAR-B,1'));
      const held = await totals();
      const { body } = await products(
        lines('sku,name,price', 'JAR-A,Jar,2', 'JAR-B,Jar,3', 'JAR-C,Jar,4'),
      );
      expect(body).toMatchObject({ updated: 2, warnings: [at(2, '"JAR-C" are skipped')] });
      expect((await bySku('JAR-A')).variants).toMatchObject([{ price: '2.00' }]);
      expect((await bySku('JAR-B')).variants).toMatchObject([{ price: '3.00' }]);
      expect(await totals()).toEqual(held);
    });

    test('makes no copy of a SKU that it repeats, and says what it renames or creates', async () => {
      const list = (...rows: string[]) => products(lines('sku,name,price', ...rows));
      await list('LID,Lid,1').expect(200);
      await list('LID,Lid,2', 'LID,Lid blue,3').expect(422, /on several rows/);
      expect((await list('LID,LID 12OZ,2', 'LID-L,Lid - L,3')).body.warnings).toEqual([
        at(2, 'Its name "Lid" becomes "LID 12OZ"'),
        at(3, 'a product of its own'),
      ]);
    });

    test("does not take a parent's row for its only variation", async () => {
      await products(
        lines(
          'ID,Type,Name,Regular price,Parent,Attribute 1 name,Attribute 1 value(s)',
          '851,variable,Sash,,,Size,S',
          '852,variation,Sash - S,5,id:851,Size,S',
        ),
      ).expect(200);
      await products(lines('ID,Regular price', '851,20')).expect(200, /no such variant/);
      expect((await product('sash')).variants).toMatchObject([{ externalId: '852' }]);
    });

    test.each([
      ['does not say which variant', 'Handle,Title,Variant Price', 'vest#,Vest #,12'],
      ['in "€", and its product in USD', 'SKU;Price (€)', 'VS#;12,50'],
      ['in "€", and its product in USD', 'sku,sale_price', 'VS#,€8'],
      ['in "JPY", and its product in USD', 'name,sku,price,currency', 'Vest - S,VS#,900,JPY'],
      ['compare-at price 15.00 is in', 'slug,sku,price,currency', 'vest#,VS#,900,JPY'],
      ['The price 10.00 is in', 'slug,sku,barcode,currency', 'vest#,VS#,1,JPY'],
    ])('is refused as one that %s', async (words, ...rows) => {
      const { body } = await (await vestShop()).send(...rows).expect(422);
      expect(body.errors).toContainEqual(at(2, words));
    });

    test("may have the sign of its product's currency", async () => {
      const { send, prices } = await vestShop('EUR');
      await send('sku;price', 'VS#;12,50 €', 'VM#;EUR 13').expect(200);
      expect(await prices()).toEqual(['12.50', '13.00']);
    });

    test('gives nothing away in silence', async () => {
      const { send, prices } = await vestShop();
      const { body } = await send('sku,price,sale_price', 'VS#,12,0.00', 'VM#,0,');
      expect(body.warnings).toEqual([at(2, 'taken for no sale'), at(3, 'given away')]);
      expect(await prices()).toEqual(['12.00', '0.00']);
    });

    test('can start and stop the tracking of a SKU', async () => {
      await products(lines('name,sku,price', 'Wick,WICK,1')).expect(200);
      const policy = (cells: string) => products(lines('sku,inventory_policy,quantity', cells));
      await policy('WICK,deny,2').expect(200);
      await sell('WICK', 3).expect(409);
      await sell('WICK', 2).expect(201);
      await products(lines('SKU,Regular price,In stock?', 'WICK,1,1')).expect(200, /stays at 0/);
      expect((await policy('WICK,untracked,')).body.warnings).toEqual([at(2, 'without limit')]);
    });

    test('clears a blank alt text, and says that blank images and categories stay', async () => {
      const { send, vest } = await vestShop();
      await send('slug,images,image_alt', 'vest#,/v.jpg,').expect(200);
      const { body } = await send('slug,images,categories', 'vest#,,');
      expect(body.warnings).toEqual([at(2, 'no images'), at(2, 'no categories')]);
      expect((await vest()).images).toEqual([{ url: '/v.jpg', alt: null }]);
    });
  });
}
