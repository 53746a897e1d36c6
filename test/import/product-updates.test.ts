import { expect, test } from 'vitest';
import { describeShop } from '../support/shop.js';
import { identityTests } from './identity.suite.js';
import { partialFileTests } from './partial-files.suite.js';
import { at, importsOf, lines } from './support.js';
import { typedListTests } from './typed-lists.suite.js';

describeShop('product imports over a live catalog', (shop) => {
  const { products, product, onHand } = importsOf(shop);
  identityTests(shop);
  partialFileTests(shop);
  typedListTests(shop);
  const sized = (...rows: string[]) =>
    lines('slug,name,sku,option1_name,option1_value,price,quantity', ...rows);
  const skusOf = async (slug: string) =>
    Object.fromEntries((await product(slug)).variants.map((v: any) => [v.options.Size, v.sku]));

  test('a file imported twice leaves prices, rows and live stock as they are', async () => {
    const file = sized('tee,Tee,TEE-S,Size,S,19.99,10');
    await products(file).expect(200);
    const before = await product('tee');
    await shop.service
      .post('/stock/deductions')
      .set('Idempotency-Key', 'first-sale')
      .send({ items: [{ sku: 'TEE-S', quantity: 3 }] })
      .expect(201);
    const warnings = [at(2, 'is not applied: it keeps its stock of 7')];
    expect((await products(file)).body).toEqual({ created: 0, updated: 0, unchanged: 1, warnings });
    expect(await product('tee')).toEqual(before);

    // Cached now, so the import has to invalidate it.
    await shop.anyone.get(`/products/${before.id}`).expect(200);
    const dearer = await products(sized('tee,Tee,TEE-S,Size,S,21,-9', 'tee,,TEE-M,,M,21,5'));
    expect(dearer.body).toEqual({ created: 0, updated: 1, unchanged: 0, warnings });
    const { body } = await shop.anyone.get(`/products/${before.id}`);
    expect(body.variants).toMatchObject([{ price: '21.00' }, { sku: 'TEE-M' }]);
    expect([await onHand('TEE-S'), await onHand('TEE-M')]).toEqual([7, 5]);
  });

  test('a SKU that comes back after its product was deleted keeps its stock', async () => {
    await products(sized('cap,Cap,CAP,Size,S,5,3')).expect(200);
    await shop.admin.delete(`/products/${(await product('cap')).id}`).expect(204);
    await products(sized('cap,Cap,CAP,Size,S,5,50')).expect(200);
    expect(await onHand('CAP')).toBe(3);
  });

  test('what the file lacks stays, and a blank cell clears its field', async () => {
    const { body: before } = await shop.admin.post('/products').send({
      name: 'Vase',
      vendor: 'Kiln',
      tags: ['clay'],
      currency: 'EUR',
      published: false,
      images: [{ url: '/vase.jpg', alt: 'A vase' }],
      variants: [
        { sku: 'VASE-S', price: '10', options: { Size: 'S' } },
        { sku: 'VASE-L', price: '20', compareAtPrice: '30', barcode: '1', options: { Size: 'L' } },
      ],
    });
    await products(
      lines('slug,name,sku,price,compare_at_price,vendor,images', 'vase,Vase,VASE-L,25,,,'),
    ).expect(200);
    const [small, large] = before.variants;
    expect(await product('vase')).toEqual({
      ...before,
      vendor: null,
      variants: [small, { ...large, price: '25.00', compareAtPrice: null }],
      updatedAt: expect.any(String),
    });
    const { body } = await products(
      lines('slug,name,sku,price,currency', 'vase,Vase,VASE-L,25,gbp'),
    );
    expect(body.errors).toEqual([
      at(2, '"VASE-S", which the file lacks, would have no price in GBP'),
    ]);
  });

  test('derived SKUs do not depend on the order of rows', async () => {
    const rows = [
      'a,A,,Size,S,1,1',
      'a,A,,Size,M,2,2',
      'a,A,X,Size,L,3,3',
      'b,B,X,Size,S,4,4',
      'b,B,X,Size,M,5,5',
    ];
    const derivedFrom = async (order: string[]) => {
      const { body } = await products(sized(...order), '?dryRun=true').expect(200);
      return body.warnings
        .map(({ line, message }: any) => order[line - 2] + message.split('gets')[1])
        .sort();
    };
    const derived = await derivedFrom(rows);
    expect(derived).toHaveLength(4);
    expect(await derivedFrom(rows.toReversed())).toEqual(derived);

    await products(sized(...rows)).expect(200);
    const before = [await skusOf('a'), await skusOf('b')];
    await products(sized(...rows.toReversed())).expect(200);
    expect([await skusOf('a'), await skusOf('b')]).toEqual(before);
    expect(await onHand('X')).toBe(3);
  });

  test('a SKU stays with the variant that has it', async () => {
    await products(sized('zip,Zip,ZIP,Size,S,1,8', 'zip,,,,M,1,1')).expect(200);
    const before = await skusOf('zip');
    const { body } = await products(
      sized('awl,Awl,ZIP,Size,S,1,2', 'zip,Zip,ZIP,Size,L,1,1', 'zip,,ZIP,,S,1,8'),
    );
    expect(body.warnings).toEqual([
      at(2, 'a variant of "zip" has it'),
      at(3, 'is repeated'),
      at(3, 'the file lacks'),
    ]);
    expect(await skusOf('zip')).toEqual({ ...before, L: expect.stringMatching(/^ZIP-l-/) });

    const blank = await products(sized('zip,Zip,,Size,S,1,8'));
    expect(blank.body).toMatchObject({ unchanged: 1, warnings: [at(2, 'keeps "ZIP"')] });

    await shop.admin
      .patch(`/products/${(await product('zip')).id}`)
      .send({ slug: 'zipper' })
      .expect(200);
    await products(sized('zip,Zip,,Size,M,1,1')).expect(422, /under a new slug/);
    await products(sized('zip,Zip,,Size,M,1,0')).expect(200);
    expect((await skusOf('zip')).M).not.toBe(before.M);
    expect(await skusOf('zipper')).toMatchObject(before);
  });

  test('with no slug in the file, a product is still known after a rename or a namesake', async () => {
    const woo = (...rows: string[]) => lines('ID,SKU,Name,Regular price', ...rows);
    await products(woo('2,MUG-2,Mug,5')).expect(200);
    const namesake = await products(woo('1,MUG-1,Mug,4', '2,MUG-2,Mug,5'));
    expect(namesake.body).toMatchObject({ created: 1, updated: 0, unchanged: 1 });
    const renamed = await products(woo('1,MUG-1,Mug,4', '2,MUG-2,Big Mug,5'));
    expect(renamed.body).toMatchObject({ created: 0, updated: 1, unchanged: 1 });
    expect(await product('mug')).toMatchObject({ name: 'Big Mug', variants: [{ sku: 'MUG-2' }] });
  });

  test('another name that gives the same slug is another product', async () => {
    const file = (name: string) => lines('name,price', `${name},1`);
    await products(file('Phone 9')).expect(200);
    expect((await products(file('Phone 9+'))).body).toMatchObject({ created: 1, updated: 0 });
    expect((await products(file('Phone 9+'))).body).toMatchObject({ created: 0, unchanged: 1 });
    expect((await products(file('PHONE 9'))).body).toMatchObject({ created: 0, updated: 1 });
  });

  test.each([
    ['name,sku,price\nCable,C1,1\nCable,C2,2', at(3, 'no option tells them apart')],
    ['Handle,Title,SKU,Price,Inventory tracker\nhat,Hat,H,1,shopify', at(2, 'start at 0')],
    ['Type,SKU,Name,Regular price,Parent\nvariation,V,Left,1,', at(2, 'variation is skipped')],
  ])('a surprise gets a warning (%#)', async (file, warning) => {
    expect((await products(file, '?dryRun=true').expect(200)).body.warnings).toEqual([warning]);
  });

  test('a dry run reports what the import will, and writes nothing', async () => {
    const file = lines('name,price,quantity,categories', 'Rug,80,-1,Floors');
    const revision = await shop.sql('SELECT revision FROM catalog_guard');
    const dry = await products(file, '?dryRun=true').expect(200);
    await products(file, '?dryrun=true').expect(400, /dryrun/);
    expect(await product('rug')).toBeUndefined();
    expect(await shop.sql('SELECT revision FROM catalog_guard')).toEqual(revision);
    const { changes, changesOmitted, ...report } = dry.body;
    expect([changes.length, changesOmitted]).toEqual([3, 0]);
    await products(file).expect(200, report);
  });

  test('all errors come at once, and the good rows are not written', async () => {
    const { body } = await products(
      sized(
        'good,Good,G,,,1,1',
        'e1,"Two\nlines",E1,,,ask,1',
        'e2,E,E2,,,"1,250",1',
        'e3,E,E3,,,0.005,1',
        'e4,E,E4,,,-1,1.5',
        'e5,E,E5,,,,1',
        'e5,Other,E6,,,1,1',
        'e 7,E,1.2E+11,,Red,1,1',
        'e8,E,E8,,,1,1',
        'e8,E,E8,,,2,1',
      ),
    ).expect(422);
    expect(body.errors).toEqual([
      at(3, 'price "ask" is not a number'),
      at(5, 'price "1,250" is ambiguous'),
      at(6, 'at most 2 decimals'),
      at(7, 'quantity "1.5" is not a whole number'),
      at(7, 'from 0'),
      at(8, 'price is blank'),
      at(9, 'differs from line 8'),
      at(10, 'one path segment'),
      at(10, 'lost its digits'),
      at(10, 'has a value but no name'),
      at(12, 'the SKU and options of line 11'),
    ]);
    expect(await product('good')).toBeUndefined();
  });
});
