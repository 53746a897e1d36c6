import { describe, expect, test } from 'vitest';
import type { Shop } from '../support/shop.js';
import { at, importsOf, lines } from './support.js';

const shopify = (...rows: string[]) =>
  lines(
    'Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Qty,Variant Price',
    ...rows,
  );
const woo = (...rows: string[]) => lines('ID,Type,SKU,Name,Stock,Regular price', ...rows);

export function identityTests(shop: Shop) {
  describe('identity', () => {
    const { products, product, bySku, onHand, sell, totals } = importsOf(shop);

    /** Imports both, and holds the second to adding no product, variant or unit. */
    async function reimport(first: string, second: string, status = 200) {
      await products(first).expect(200);
      const before = await totals();
      const { body } = await products(second).expect(status);
      expect(await totals()).toEqual(before);
      return body;
    }

    test('a renamed option is the same variants, also without SKUs', async () => {
      const file = (name: string) => shopify(`glove,Glove,${name},7,,2,9`, 'glove,,,8,,6,9');
      await reimport(file('Size'), file('Hand'));
      const { variants } = await product('glove');
      expect(variants.map(({ options }: any) => options)).toEqual([{ Hand: '7' }, { Hand: '8' }]);
    });

    test('renamed options keep apart the variants that have the same values in another order', async () => {
      const file = (first: string, second: string) =>
        lines(
          'slug,name,option1_name,option1_value,option2_name,option2_value,price,qty',
          `mat,Mat,${first},2,${second},3,9,1`,
          'mat,,,3,,2,9,5',
        );
      await reimport(file('W', 'L'), file('Width', 'Length'));
      const [, wide] = (await product('mat')).variants;
      expect([wide.options, await onHand(wide.sku)]).toEqual([{ Width: '3', Length: '2' }, 5]);
    });

    test.each([
      ['handle', 'jug,Jug,,,JUG,6,9', 'tall-jug,Jug,,,JUG,6,9', 'JUG', 'tall-jug'],
      ['handle and title', 'urn,Urn,,,URN,6,9', 'samovar,Samovar,,,URN,6,9', 'URN', 'samovar'],
    ])('a changed %s is a rename', async (_, first, second, sku, slug) => {
      const body = await reimport(shopify(first), shopify(second));
      expect(body).toMatchObject({ updated: 1, warnings: [at(2, `becomes "${slug}"`)] });
      expect((await bySku(sku)).slug).toBe(slug);
    });

    test("the source's id survives a new name, and tells namesakes apart", async () => {
      await reimport(woo('301,simple,,Hamper,3,20'), woo('301,simple,,Picnic Hamper,3,20'));
      expect(await product('hamper')).toMatchObject({ name: 'Picnic Hamper', externalId: '301' });

      await products(woo('302,simple,,Crate,3,20')).expect(200);
      const other = woo('303,simple,,Crate,8,70');
      expect((await products(other)).body).toMatchObject({ created: 1, updated: 0 });
      expect((await products(other)).body).toMatchObject({ created: 0, unchanged: 1 });
      expect((await product('crate')).variants).toMatchObject([{ price: '20.00' }]);
    });

    test('a SKU that is filled in takes the units that are left along', async () => {
      await products(shopify('comb,Comb,Wood,Ash,,5,4')).expect(200);
      const derived = (await product('comb')).variants[0].sku;
      await sell(derived, 2).expect(201);
      const before = await totals();
      const { body } = await products(shopify('comb,Comb,Wood,Ash,COMB,5,4')).expect(200);
      expect(body.warnings).toEqual([at(2, 'becomes "COMB"'), at(2, 'keeps its stock of 3')]);
      expect((await product('comb')).variants).toMatchObject([{ sku: 'COMB' }]);
      expect([await onHand('COMB'), await totals()]).toEqual([3, before]);
      await sell('COMB', 4).expect(409);
    });

    test("a changed SKU is found by the source's id", async () => {
      await reimport(woo('310,simple,KEG-1,Keg,4,20'), woo('310,simple,CASK-1,Cask,4,20'));
      expect(await onHand('CASK-1')).toBe(4);
    });

    test('codes that a spreadsheet has stripped of their zeros stay as they are', async () => {
      const file = (zeros: string) =>
        lines(
          'slug,name,external_id,sku,barcode,price',
          `cork,Cork,${zeros}5,${zeros}71,${zeros}9,1`,
        );
      const lost = at(2, 'without its leading zeros');
      const body = await reimport(file('00'), file(''));
      expect(body).toMatchObject({ unchanged: 1, warnings: [lost, lost, lost] });
    });

    /** The import is refused, and its dry run warns with the same words. */
    async function expectConflict(file: string, code: string) {
      const dryRun = await products(file, '?dryRun=true').expect(200);
      const { body } = await products(file).expect(409);
      expect(body.code).toBe(code);
      expect(dryRun.body.warnings).toContainEqual(at(2, body.detail));
    }

    test.each([
      ['reel', '5'],
      ['untracked-reel', ''],
    ])('a SKU that a cart holds is not changed: %s', async (sku, quantity) => {
      await products(shopify(`${sku},${sku},,,${sku},${quantity},4`)).expect(200);
      await shop.service
        .post('/stock/reservations')
        .set('Idempotency-Key', sku)
        .send({ items: [{ sku, quantity: 1 }] })
        .expect(201);
      await expectConflict(shopify(`${sku},${sku},,,${sku}-2,${quantity},4`), 'sku_reserved');
      expect((await product(sku)).variants).toMatchObject([{ sku }]);
    });

    test('nor is one with sold units that are still on the shelf', async () => {
      await products(shopify('rod,Rod,,,ROD,5,4')).expect(200);
      await shop.service
        .post('/stock/deductions')
        .set('Idempotency-Key', 'rod')
        .send({ items: [{ sku: 'ROD', quantity: 1 }], awaitsShipment: true })
        .expect(201);
      await expectConflict(shopify('rod,Rod,,,ROD-2,5,4'), 'sku_unshipped');
    });

    test('a SKU in a flash sale keeps its currency', async () => {
      const file = (price: string) =>
        lines('slug,name,sku,price,currency', `lure,Lure,LURE,${price}`);
      await products(file('4,USD')).expect(200);
      const items = [{ sku: 'LURE', price: '3' }];
      await shop.admin
        .post('/flash-sales')
        .send({ name: 'Lures', startsAt: 'now', endsAt: '2099-01-01T00:00:00Z', items })
        .expect(201);
      await expectConflict(file('4,EUR'), 'sku_in_sale');
      expect((await products(file('5,USD'), '?dryRun=true')).body.warnings).toEqual([]);
    });

    test.each([
      [
        'a renamed value with no SKU',
        shopify('clog,Clog,Size,S,,3,9'),
        shopify('clog,Clog,Size,Small,,3,9'),
        'with other options',
      ],
      [
        'a changed handle with no SKU',
        shopify('fez,Fez,,,,3,9'),
        shopify('red-fez,Fez,,,,3,9'),
        'under a new slug',
      ],
      [
        'a changed handle that has lost its SKU',
        shopify('bib,Bib,,,BIB,3,9'),
        shopify('red-bib,Bib,,,,3,9'),
        'under a new slug',
      ],
      [
        "a handle with another product's SKU",
        shopify('nib,Nib,,,NIB,3,9', 'ink,Ink,,,INK,3,9'),
        shopify('nib,Ink,,,INK,3,9'),
        'is of a variant of "ink"',
      ],
      [
        'a new handle and title for some of the SKUs',
        shopify('peg,Peg,Size,S,PEG-S,3,9', 'peg,,,L,PEG-L,3,9'),
        shopify('pin,Pin,Size,S,PEG-S,3,9'),
        'has another name and other variants',
      ],
      [
        'a known name with another SKU',
        lines('name,sku,price,qty', 'Flint,FL-1,2,5'),
        lines('name,sku,price,qty', 'Flint,FL-2,2,5'),
        'but not its SKU "FL-1"',
      ],
      [
        'two namesakes for one stored product with no id',
        lines('name,price,qty', 'Tin,2,5'),
        woo('320,simple,,Tin,5,2', '321,simple,,Tin,5,2'),
        'fit the same product',
      ],
      [
        "an id with another product's SKU",
        woo('330,simple,AXE,Axe,5,2', '331,simple,ADZE,Adze,5,2'),
        woo('330,simple,ADZE,Adze,5,2'),
        'is of a variant of "adze"',
      ],
    ])('%s would be a guess', async (_, first, second, words) => {
      const { errors } = await reimport(first, second, 422);
      expect(errors).toContainEqual({ line: expect.any(Number), message: at(0, words).message });
    });

    test('a variant that moves to another product does not bring its units a second time', async () => {
      await products(shopify('saw,Saw,Cut,Rip,SAW-R,3,9', 'saw,,,Cross,SAW-C,4,9')).expect(200);
      const { units } = await totals();
      const { body } = await products(
        shopify('saw,Saw,Cut,Rip,SAW-R,3,9', 'crosscut,Crosscut,Cut,Cross,SAW-C,4,9'),
      );
      expect(body.warnings).toEqual([at(3, 'a variant of "saw" has it'), at(3, 'starts at 0')]);
      expect((await totals()).units).toBe(units);
    });

    test.each([
      ['gains', shopify('tam,Tam,,,TAM,7,9'), shopify('tam,Tam,Size,S,TAM-S,7,9')],
      [
        'loses',
        shopify('kepi,Kepi,Size,S,K-S,3,9', 'kepi,,,M,K-M,4,9'),
        shopify('kepi,Kepi,,,K,7,9'),
      ],
    ])(
      'a product that %s its sizes does not bring its units a second time',
      async (_, first, second) => {
        await products(first).expect(200);
        const { units } = await totals();
        const { body } = await products(second).expect(200);
        expect(body.warnings).toEqual([at(2, 'both are sold'), at(2, 'starts at 0')]);
        expect((await totals()).units).toBe(units);
      },
    );

    test.each([
      ['variant', 'sari,Sari,Size,S,,7,9', 'sari,Sari,Size,Small,SARI,7,9'],
      ['product', 'obi,Obi,Size,S,,7,9', 'wide-obi,Obi,Size,S,OBI,7,9'],
    ])('a new SKU that could be a %s which had none gets a warning', async (_, first, second) => {
      await products(shopify(first)).expect(200);
      expect((await products(shopify(second))).body.warnings).toEqual([at(2, 'both are sold')]);
    });

    test('products that repeat a SKU and have no slugs are found again', async () => {
      const file = lines('name,sku,price,qty', 'Bolt,TBD,1,2', 'Anchor,TBD,1,3');
      expect(await reimport(file, file)).toMatchObject({ unchanged: 2 });
    });

    test('a product that SQL made without a slug keeps its SKU, and takes a price', async () => {
      await shop.sql("INSERT INTO product (id, name) VALUES (9001, 'By hand')");
      await shop.sql(
        "INSERT INTO product_variant (product_id, position, sku, price_e4) VALUES (9001, 0, 'HAND', 10000)",
      );
      for (const file of ['slug,name,sku,price\nrasp,Rasp,HAND,3', 'name,sku,price\nFile,HAND,3']) {
        const { body } = await products(file).expect(200);
        expect(body).toMatchObject({ created: 1, warnings: [at(2, '"product-9001" has it')] });
      }
      await products(lines('sku,price', 'HAND,2')).expect(200);
      expect(await bySku('HAND')).toMatchObject({ name: 'By hand', variants: [{ price: '2.00' }] });
    });

    test('a variant that SQL added gets its first units from a file that changes nothing else', async () => {
      await shop.sql("INSERT INTO product (id, slug, name) VALUES (9102, 'gimlet', 'Gimlet')");
      await shop.sql(
        "INSERT INTO product_variant (product_id, position, sku, price_e4) VALUES (9102, 0, 'GIMLET', 10000)",
      );
      const file = lines('slug,name,sku,price,quantity', 'gimlet,Gimlet,GIMLET,1,7');
      expect((await products(file, '?dryRun=true')).body.changes).toMatchObject([
        { sku: 'GIMLET', field: 'quantity', to: 7 },
      ]);
      expect((await products(file)).body).toMatchObject({ updated: 1, warnings: [] });
      expect(await onHand('GIMLET')).toBe(7);
      expect((await products(file)).body).toMatchObject({ unchanged: 1, warnings: [] });
    });
  });
}
