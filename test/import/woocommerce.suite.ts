import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import type { Shop } from '../support/shop.js';
import { at, fixture, importsOf, lines, productsIn } from './support.js';

/** The file without the columns at these places. */
const without = (file: string, ...places: number[]) =>
  lines(
    ...(parse(file, { relax_column_count: true }) as string[][]).map((row) =>
      row.flatMap((cell, place) => (places.includes(place) ? [] : `"${cell}"`)).join(),
    ),
  );

export function wooCommerceTests(shop: Shop) {
  describe('WooCommerce', () => {
    const { products, product, bySku, paths } = importsOf(shop);
    const [english, french] = ['full', 'french'].map((name) =>
      fixture(`products-woocommerce-${name}.csv`),
    ) as [string, string];

    test('a full export, whose early rows are short, keeps ids, weights and attributes', async () => {
      expect((await products(english).expect(200)).body.created).toBe(2);
      expect(await product('star-atlas')).toMatchObject({
        externalId: '801',
        published: false,
        listed: true,
        vendor: 'Orrery',
        variants: [{ price: '17.50', compareAtPrice: '21.00', weightGrams: 1250 }],
      });
      const telescope = await product('telescope');
      expect(telescope.attributes).toEqual({ Mount: ['Alt-azimuth'] });
      expect(telescope).toMatchObject({
        listed: false,
        variants: [
          { externalId: '803', options: { Aperture: '70' }, weightGrams: 3000 },
          { externalId: '804', options: { Aperture: '90' }, weightGrams: 4500 },
        ],
      });
    });

    test.each([
      ['all columns', []],
      ['no barcodes', [3]],
      ['no costs, brands or downloads', [40, 41, 42, 43, 44]],
    ])('a translated export with %s reads as the English one', async (_, places) => {
      const expected = await productsIn(without(english, ...places));
      expect(expected).toHaveLength(2);
      expect(await productsIn(without(french, ...places))).toEqual(expected);
    });

    test('a translated export that lacks any one column is refused', async () => {
      for (let place = 4; place < 40; place++) {
        await expect(productsIn(without(french, place)), `${place}`).rejects.toThrow(/all columns/);
      }
      const renamed = lines('ID,Tyyppi,name,Julkaistu,Alehinta,price', '5,simple,Kuppi,-1,3,4');
      await products(renamed).expect(422, /Export all columns/);
    });

    test('attributes that only describe are attributes, however long', async () => {
      const care = Array.from({ length: 30 }, (_, n) => `Step ${n} takes a day.`).join(' ');
      const { body } = await products(
        lines(
          'ID,Type,Name,Regular price,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s),Attribute 2 visible',
          `810,simple,Wok,30,Seasoning,${care},Supplier,Foundry 9,0`,
        ),
      ).expect(200);
      expect(body.warnings).toEqual([at(2, 'as several'), at(2, 'hidden'), at(2, 'is blank')]);
      const { attributes, variants } = await product('wok');
      expect(Object.keys(attributes)).toEqual(['Seasoning']);
      expect(attributes.Seasoning.join(' ')).toBe(care);
      expect(variants[0].options).toEqual({});
    });

    test('an attribute that variations leave open is kept, with a warning', async () => {
      const { body } = await products(
        lines(
          'Type,SKU,Name,Regular price,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s)',
          'variable,BEAN,Beans,,,Bag,250 g,Grind,"Whole, Fine"',
          'variation,BEAN-250,Beans - 250 g,9,BEAN,Bag,250 g,Grind,',
        ),
      );
      expect(body.warnings).toEqual([at(2, '"Grind" has variations that fit any value')]);
      expect((await product('beans')).attributes).toEqual({ Grind: ['Whole', 'Fine'] });
    });

    test('HTML entities are decoded in names, categories and values', async () => {
      await products(
        lines(
          'Type,SKU,Name,Regular price,Categories,Tags,Attribute 1 name,Attribute 1 value(s)',
          'simple,OAR,Rower&#8217;s Oar &amp; Lock,5,Boats > Length &gt; 4 m,R&D;,Blade,&lt; 20&deg;',
        ),
      ).expect(200);
      const oar = await bySku('OAR');
      expect(oar).toMatchObject({
        name: 'Rower’s Oar & Lock',
        tags: ['R&D;'],
        attributes: { Blade: ['< 20°'] },
      });
      expect((await paths())[oar.categoryIds[0]]).toBe('Boats > Length > 4 m');
    });

    test('a net price is refused with a way through, and the brand is the last on its path', async () => {
      const file = lines(
        'Type,SKU,Name,Regular price,Brands',
        'simple,AWL,Awl,4.201681,Forge > Forge Home',
        'simple,PIN,Pin,"1,005",',
      );
      expect((await products(file).expect(422)).body.errors).toEqual([
        at(2, 'With roundPrices=true (--round-prices) it becomes 4.20'),
        at(3, 'ambiguous'),
      ]);
      const { body } = await products(file, '?roundPrices=true').expect(200);
      expect(body.warnings).toEqual([at(2, 'rounded to 4.20'), at(3, 'rounded to 1.01')]);
      expect(await bySku('AWL')).toMatchObject({
        vendor: 'Forge Home',
        variants: [{ price: '4.20' }],
      });
    });
  });
}
