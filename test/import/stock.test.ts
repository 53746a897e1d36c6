import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { StockAudit, StockEditor } from '../../src/stock/index.js';
import { describeShop, useShop, type Shop } from '../support/shop.js';
import { at, importsOf, lines } from './support.js';

const STATES =
  'Handle,Title,Option1 Name,Option1 Value,SKU,HS Code,COO,Location,Bin name,Incoming (not editable),' +
  'Unavailable (not editable),Committed (not editable),Available (not editable),On hand (current),On hand (new)';

function useStock(shop: Shop) {
  let serial = 0;
  beforeAll(async () => {
    for (const [code, name] of [
      ['shop', 'High Street'],
      ['depot', 'Dépôt, north'],
    ]) {
      await shop.admin.post('/stock/locations').send({ code, name }).expect(201);
    }
  });
  return {
    send: (file: string, query = '') =>
      shop.admin.post(`/imports/stock${query}`).type('text/csv').send(file),
    /** A new SKU with ten units at `default`. */
    async newSku(policy = 'deny') {
      const sku = `SKU-${++serial}`;
      const file = lines(
        'name,sku,price,quantity,inventory_policy',
        `${sku},${sku},1,10,${policy}`,
      );
      await importsOf(shop).products(file).expect(200);
      return sku;
    },
    /** By location, where there are any. */
    async units(sku: string) {
      const { locations } = (await shop.admin.get(`/stock/items/${sku}`).expect(200)).body;
      const stocked = locations.filter(({ onHand }: any) => onHand !== 0);
      return Object.fromEntries(stocked.map(({ location, onHand }: any) => [location, onHand]));
    },
    order: (path: string, sku: string, quantity: number, rest = {}) =>
      shop.admin
        .post(`/stock/${path}`)
        .set('idempotency-key', `key-${++serial}`)
        .send({ items: [{ sku, quantity }], ...rest })
        .expect(201),
  };
}

describeShop('a stock file', (shop) => {
  const { send, newSku, units, order } = useStock(shop);

  test('counts by code or name, after a dry run that shows the changes', async () => {
    const sku = await newSku();
    const file = lines(
      'sku,quantity,location',
      `${sku},10,`,
      `${sku},3,shop`,
      `${sku},7,"DÉPÔT, North"`,
    );
    const counts = { created: 0, updated: 2, unchanged: 1, warnings: [] };
    const change = { action: 'update', item: sku, field: 'onHand', from: 0 };
    await send(file, '?dryRun=true').expect(200, {
      ...counts,
      changes: [
        { ...change, line: 3, location: 'shop', to: 3 },
        { ...change, line: 4, location: 'depot', to: 7 },
      ],
      changesOmitted: 0,
    });
    expect(await units(sku)).toEqual({ default: 10 });

    await send(file).expect(200, counts);
    expect(await units(sku)).toEqual({ default: 10, shop: 3, depot: 7 });
    const { items } = (await shop.admin.get('/stock/movements').query({ sku })).body;
    expect(items).toContainEqual(
      expect.objectContaining({
        type: 'count',
        location: 'depot',
        onHandDelta: 7,
        reference: 'import',
      }),
    );
    await send(file).expect(200, { ...counts, updated: 0, unchanged: 3 });
  });

  test("matches both of Shopify's layouts by handle and options, and is sent here", async () => {
    const { products, product } = importsOf(shop);
    await products(
      lines(
        'Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Tracker,Variant Price',
        'hat,Hat,Size,S,,shopify,9',
        'hat,,,M,HAT,shopify,9',
        'hat,,,L,HAT,shopify,9',
      ),
    ).expect(200);
    const skus: string[] = (await product('hat')).variants.map(({ sku }: any) => sku);

    const states = lines(
      STATES,
      'hat,Hat,Size,S,,,,High Street,,0,0,0,3,3,',
      'hat,Hat,Size,S,,,,"Dépôt, north",,0,0,0,7,7,',
      'hat,Hat,Size,M,HAT,,,High Street,,0,0,0,1,1,',
      'hat,Hat,Size,L,HAT,,,High Street,,0,0,0,2,2,',
      `hat,Hat,Size,L,HAT,,,Pop-up,,${'not stocked,'.repeat(5)}`,
    );
    await send(states).expect(200);
    expect(await Promise.all(skus.map(units))).toEqual([
      { shop: 3, depot: 7 },
      { shop: 1 },
      { shop: 2 },
    ]);

    const available = lines(
      'Handle,Title,Option1 Name,Option1 Value,SKU,HS Code,COO,High Street,"Dépôt, north"',
      'hat,Hat,Size,S,,,,4,not stocked',
    );
    await send(available).expect(200, { created: 0, updated: 2, unchanged: 0, warnings: [] });
    expect(await units(skus[0]!)).toEqual({ shop: 4 });

    for (const file of [states, available, lines('sku,quantity', 'HAT,1')]) {
      expect((await products(file).expect(422)).body.errors).toEqual([at(1, '/imports/stock')]);
    }
  });

  test('that was exported imports again, also beside a location with the highest priority', async () => {
    const sku = await newSku();
    const create = (location: object) => shop.admin.post('/stock/locations').send(location);
    await create({ code: 'far', name: 'Far', priority: 1_000_000 }).expect(201);
    await create({ code: 'farther', name: 'Farther' }).expect(201);
    await send(lines('sku,quantity,location', `${sku},1,farther`)).expect(200);
    const { text } = await shop.admin.get('/exports/stock').expect(200);
    expect((await send(text)).body).toMatchObject({ updated: 0 });
  });

  test('is all or nothing above 5,000 lines', async () => {
    const skus = Array.from({ length: 5200 }, (_, n) => `BULK-${n}`);
    const rows = skus.map((sku, n) => `bulk-${n % 50},Bulk,${sku},N,${n},1,1`);
    const header = 'slug,name,sku,option1_name,option1_value,price,quantity';
    await importsOf(shop)
      .products(lines(header, ...rows))
      .expect(200);
    const total = async () =>
      (await shop.sql("SELECT SUM(on_hand) AS units FROM stock_item WHERE sku LIKE 'BULK-%'"))[0]
        .units;
    const file = lines('sku,quantity', ...skus.map((sku) => `${sku},2`));

    // The last line is refused only by stock itself: its SKU's total would pass the limit.
    const { body } = await send(
      `${file.replace('\n', ',location\n').replaceAll(',2\n', ',2,\n')}BULK-999,2147483647,shop\n`,
    ).expect(422);
    expect(body.errors).toMatchObject([{ line: 5202 }]);
    expect(await total()).toBe(5200);

    await send(file).expect(200, { created: 0, updated: 5200, unchanged: 0, warnings: [] });
    expect(await total()).toBe(10_400);
    expect((await shop.app.get(StockAudit).run()).findings).toEqual([]);
  });

  if (shop.backend === 'mysql')
    test('of the shelf takes off an order that comes during the import', async () => {
      const sku = await newSku();
      const stock = shop.app.get(StockEditor);
      const countIn = stock.countIn.bind(stock);
      const spy = vi.spyOn(stock, 'countIn').mockImplementation(async (...given) => {
        await order('deductions', sku, 2, { awaitsShipment: true });
        return countIn(...given);
      });
      onTestFinished(() => spy.mockRestore());
      await send(lines('sku,on_shelf', `${sku},20`)).expect(200);
      expect(await units(sku)).toEqual({ default: 18 });
    });
});

describe('the rows of a stock file', () => {
  const shop = useShop('sqlite');
  const { send, newSku, units, order } = useStock(shop);

  test('give each quantity its meaning, for a SKU with 2 units unshipped and 1 on hold', async () => {
    const sku = await newSku();
    await order('deductions', sku, 2, { awaitsShipment: true });
    await order('reservations', sku, 1);
    const states = 'SKU,Unavailable,Committed,Available,On hand (current),On hand (new)';
    const cases: [headings: string, cells: string, onHand: number][] = [
      ['sku,quantity', '20', 20],
      ['sku,on_hand,reserved,available', '20,1,19', 20],
      ['sku,available', '20', 20],
      ['sku,on_shelf', '20', 18],
      ['sku,quantity,on_shelf', '8,20', 18],
      [states, '0,0,20,20,', 18],
      [states, '1,2,17,20,', 17],
      [states, '1,5,14,20,', 14],
      [states, '1,5,14,20,30', 24],
      ['SKU,Available (not editable),On hand (current)', '14,20', 14],
      ['SKU,Committed,Available,On hand', '5,14,20', 14],
      ['SKU,On hand (new)', '20', 18],
    ];
    for (const [headings, cells, onHand] of cases) {
      const { changes } = (
        await send(lines(headings, `${sku},${cells}`), '?dryRun=true').expect(200)
      ).body;
      expect.soft(changes, `${headings}: ${cells}`).toMatchObject([{ from: 8, to: onHand }]);
    }
  });

  test('get a warning for what is not done', async () => {
    const [plain, untracked, backordered] = [
      await newSku(),
      await newSku('untracked'),
      await newSku('continue'),
    ];
    const { body } = await send(
      lines(
        'sku,quantity,location',
        `${plain},,depot`,
        `${plain},-2,`,
        `${untracked},5,`,
        `${untracked},5,default`,
        `${backordered},-2,shop`,
      ),
    ).expect(200);
    expect(body.warnings).toEqual([
      at(2, 'no quantity'),
      at(3, 'becomes 0'),
      at(4, 'untracked'),
      at(5, 'not added up'),
      at(6, 'also has units at "default"'),
    ]);
    expect([await units(plain), await units(backordered)]).toEqual([{}, { default: 10, shop: -2 }]);

    const productFile = lines('name,sku,price,quantity', `A,${backordered},1,8`);
    expect((await send(productFile).expect(422)).body.errors).toEqual([at(2, 'only the total')]);
    const merged = lines('sku,price,quantity,location', `${backordered},1,8,shop`, `${plain},1,0,`);
    expect((await send(merged)).body.warnings).toContainEqual(at(3, 'a blank location'));
    const blank = await send(lines('sku,on_hand,available', `${backordered},,2`));
    expect(blank.body.warnings).toContainEqual(at(2, 'no quantity'));
    expect(await units(backordered)).toEqual({ default: 10, shop: 8 });
  });

  test('create a location only if it is no slip for one that exists', async () => {
    const sku = await newSku();
    const described = (...rows: string[]) =>
      send(lines('sku,quantity,location,location_name', ...rows));
    await described(`${sku},1,shopp,High Street`).expect(422, /comes with the name of/);
    const { body } = await described(`${sku},1,SHOP,High Street`, `${sku},2,van,Van`).expect(200);
    expect(body.warnings).toContainEqual(at(3, '"van" is created'));
    expect(await units(sku)).toEqual({ default: 10, shop: 1, van: 2 });
  });

  test("may have a column of remarks beside Shopify's columns of locations", async () => {
    const sku = await newSku();
    const { body } = await send(lines('Handle,SKU,Default,Remarks', `,${sku},4,checked`)).expect(
      200,
    );
    expect(body).toMatchObject({ updated: 1, warnings: [at(1, 'Ignored columns: "Remarks"')] });
  });

  test('that would take a guess are all reported, and nothing is written', async () => {
    const [sku, other] = [await newSku(), await newSku()];
    const { body } = await send(
      lines(
        'sku,quantity,location,handle',
        `${sku},1,,`,
        `${sku},2,,`,
        `${sku},1,Attic,`,
        `${sku},1.5,shop,`,
        '123,1,,',
        '4.00638E+12,1,,',
        ',1,,',
        ',1,,gone',
        `${sku},1,depot,${other.toLowerCase()}`,
      ),
    ).expect(422);
    expect(body.errors).toEqual([
      at(3, 'another quantity'),
      at(4, 'POST /stock/locations'),
      at(5, 'not a whole number'),
      at(6, 'leading zeros'),
      at(7, 'lost its digits'),
      at(8, 'is blank'),
      at(9, 'no product "gone"'),
      at(10, `those of "${other}"`),
    ]);
    expect(await units(sku)).toEqual({ default: 10 });
    await send(lines('sku,price', `${sku},1`)).expect(422, /quantity.* is missing/);
    await send(lines('sku,quantity', `${sku},1`), '?dryrun=true').expect(400);
  });
});
