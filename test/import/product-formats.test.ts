import { expect, test } from 'vitest';
import { describeShop } from '../support/shop.js';
import { at, fixture, importsOf, lines } from './support.js';
import { wooCommerceTests } from './woocommerce.suite.js';

const notInFiles = { externalId: null, metadata: {}, weightGrams: null, sale: null };

describeShop('product formats', (shop) => {
  const { products, product, onHand, paths } = importsOf(shop);
  const plain = { compareAtPrice: null, barcode: null, image: null, options: {} };

  /** Imports a fixture twice, and gives the warnings of the first time. */
  async function load(name: string, count: number) {
    // So many lines make it a large file, whose products are packed. The second time they are not.
    const { body } = await products(fixture(name) + '\n'.repeat(150_001)).expect(200);
    expect(body).toMatchObject({ created: count, updated: 0, unchanged: 0 });
    const again = await products(fixture(name)).expect(200);
    expect(again.body).toMatchObject({ created: 0, updated: 0, unchanged: count });
    return body.warnings;
  }

  async function categoriesOf(slug: string) {
    const all = await paths();
    return (await product(slug)).categoryIds.map((id: number) => all[id]);
  }

  test('our own columns', async () => {
    expect(await load('products-own.csv', 2)).toEqual([at(2, 'New categories: "Kitchen"')]);
    expect(await product('kettle')).toMatchObject({
      name: 'Café Kettle',
      description: '<p>Pours slowly, "gooseneck" style.</p>',
      vendor: 'Brewline',
      tags: ['coffee', 'steel'],
      published: true,
      currency: 'USD',
      images: [{ url: 'https://img.example/k1.jpg' }, { url: 'https://img.example/k2.jpg' }],
      variants: [
        { sku: 'KET-S', price: '39.50', compareAtPrice: '45.00', barcode: '0012345678905' },
        { sku: 'KET-L', price: '1249.00', options: { Size: 'Large' }, inventoryPolicy: 'continue' },
      ],
    });
    expect(await categoriesOf('kettle')).toEqual(['Kitchen > Kettles', 'Gifts']);
    const note = await product('gift-note');
    expect(note.published).toBe(false);
    expect(note.variants).toEqual([
      { ...plain, ...notInFiles, sku: '00042', price: '2.00', inventoryPolicy: 'untracked' },
    ]);
    const ledger = await shop.admin.get('/stock/movements?sku=KET-S');
    expect(ledger.body.items).toMatchObject([{ onHandDelta: 12, reference: 'import' }]);
  });

  test("Shopify's export", async () => {
    expect(await load('products-shopify.csv', 3)).toEqual([
      at(2, 'New categories: "Outerwear"'),
      at(4, '"SHARED" is repeated: line 5 has it'),
      at(4, '-3 becomes 0'),
      at(7, 'The SKU is blank'),
      at(8, 'lost its digits'),
      at(8, '"SHARED" is repeated'),
    ]);
    const cape = await product('rain-cape');
    expect(cape.description).toBe('<p>Dry, mostly.</p>\n<p>Folds flat.</p>');
    expect(cape.images).toEqual([
      { url: 'https://img.example/cape-front.jpg', alt: 'Front' },
      { url: 'https://img.example/cape-back.jpg', alt: 'Back' },
    ]);
    expect(cape.variants[0]).toEqual({
      ...notInFiles,
      weightGrams: 300,
      sku: 'CAPE-S',
      price: '59.00',
      compareAtPrice: '79.00',
      barcode: '036000291452',
      image: 'https://img.example/cape-moss.jpg',
      options: { Color: 'Moss', Size: 'S' },
      inventoryPolicy: 'deny',
    });
    expect(await Promise.all(cape.variants.map(({ sku }: any) => onHand(sku)))).toEqual([4, 0, -2]);
    expect(await categoriesOf('trouser-clip')).toEqual(['Outerwear']);
    const sticker = await product('sticker');
    expect(sticker).toMatchObject({ name: "'90s Sticker", published: false, categoryIds: [] });
    // Derived SKUs end up in orders and on labels, so a release must never derive others.
    expect(sticker.variants).toEqual([
      {
        ...plain,
        ...notInFiles,
        weightGrams: 5,
        sku: 'sticker-0a2ae757',
        price: '1.50',
        inventoryPolicy: 'untracked',
      },
    ]);
  });

  test("Shopify's current headings", async () => {
    expect(await load('products-shopify-current.csv', 3)).toEqual([
      at(1, '"Price / Canada"'),
      at(2, 'New categories'),
      at(5, 'is a taxonomy id'),
    ]);
    expect(await product('oak-tray')).toMatchObject({
      description: 'Oiled oak.',
      published: true,
      images: [{ url: 'https://img.example/tray.jpg', alt: 'A tray' }],
      variants: [
        {
          price: '20.00',
          compareAtPrice: '25.00',
          barcode: '4006381333931',
          inventoryPolicy: 'continue',
        },
        { sku: 'TRAY-L', image: 'https://img.example/tray-l.jpg', inventoryPolicy: 'deny' },
      ],
    });
    expect(await onHand('TRAY-S')).toBe(3);
    expect((await product('ash-spoon')).published).toBe(false);
    expect(await categoriesOf('oak-tray')).toEqual(['Home > Trays, Boards & Stands']);
    expect(await categoriesOf('ash-spoon')).toEqual(['Spoons']);
    expect(await categoriesOf('elm-bowl')).toEqual(['Bowls']);
  });

  test("WooCommerce's export", async () => {
    expect(await load('products-woocommerce.csv', 4)).toEqual([
      at(3, '"Color" has variations that fit any value'),
      at(3, 'New categories'),
      at(5, 'disabled'),
      at(7, 'shared with other variations'),
      at(8, 'is for other dates'),
      at(9, 'comes with no quantity'),
      at(10, '"grouped" is not supported: skipped 2 rows'),
      at(12, '"external" is not supported'),
    ]);
    const apron = await product('apron');
    expect(apron).toMatchObject({
      description: 'Heavy linen.\nTwo pockets.',
      vendor: 'Loom',
      tags: ['linen', '50,50 blend'],
      images: [{ url: 'https://img.example/a1.jpg' }, { url: 'https://img.example/a2.jpg' }],
      variants: [
        { sku: 'APRON-S', price: '18.00', compareAtPrice: '22.00', barcode: '4006381333931' },
        { price: '24.50', image: 'https://img.example/apron-l.jpg', inventoryPolicy: 'continue' },
      ],
    });
    expect(apron.variants.map(({ options }: any) => options)).toEqual([
      { Size: '1 m', Color: 'Red' },
      { Size: '1,5 m' },
    ]);
    expect(await categoriesOf('apron')).toEqual(['Kitchen > Aprons, Mitts & Towels', 'Gifts']);
    expect(await Promise.all(['APRON-S', 'APRON-L', 'MITT-1'].map(onHand))).toEqual([7, -2, 0]);
    expect((await product('mitt')).published).toBe(false);
    expect(await product('recipes')).toMatchObject({
      description: 'Forty of them.',
      variants: [{ price: '5.00', compareAtPrice: null, inventoryPolicy: 'untracked' }],
    });
    await shop.anyone
      .get('/availability?sku=PEEL&sku=RECIPES')
      .expect({ PEEL: false, RECIPES: true });
  });

  test('status, sale price, weight and ids in our own columns', async () => {
    const { body } = await products(
      lines(
        'name,sku,price,sale price,status,Weight (kg),external_id,attributes,metadata',
        'Ladle,LADLE,12,9,draft,0.25,erp-1,"{""Material"":[""Steel""]}","{""bin"":""7""}"',
        'Sieve,SIEVE,5,,unlisted,heavy,,fine mesh,',
        'Whisk,WHISK,5,,reorder,,,,',
      ),
    ).expect(200);
    expect(body.warnings).toEqual([
      at(3, '"heavy" is not clear as a weight'),
      at(3, 'is not a JSON object'),
      at(4, '"reorder" is not one of'),
    ]);
    expect(await product('ladle')).toMatchObject({
      published: false,
      externalId: 'erp-1',
      attributes: { Material: ['Steel'] },
      metadata: { bin: '7' },
      variants: [{ price: '9.00', compareAtPrice: '12.00', weightGrams: 250 }],
    });
    expect(await product('sieve')).toMatchObject({ published: true, listed: false });
  });

  test("Shopify's unlisted product answers by its slug, and is in no list", async () => {
    const file = (status: string) =>
      lines('Handle,Title,Status,Variant Price', `preview,Preview Night,${status},40`);
    const inList = async () => (await shop.anyone.get('/products?q=preview')).body.items.length;
    await products(file('Unlisted')).expect(200);
    expect(await product('preview')).toMatchObject({ published: true, listed: false });
    expect(await inList()).toBe(0);
    await products(file('active')).expect(200);
    expect(await inList()).toBe(1);
  });

  test('a file of counts is told where to go', async () => {
    const file = lines(
      'Handle,Title,Option1 Value,SKU,Location,On hand (current)',
      'a,A,S,,Shed,2',
    );
    await products(file).expect(422, /imports\/stock/);
  });

  wooCommerceTests(shop);
});
