import { beforeEach, expect, test } from 'vitest';
import { describeShop } from '../support/shop.js';
import { at, fixture, importsOf, lines } from './support.js';

describeShop('category imports', (shop) => {
  const { categories, products, product, paths } = importsOf(shop);
  const table = (...rows: string[]) => lines('id,name,parent_id', ...rows);

  beforeEach(async () => {
    await shop.sql('DELETE FROM category');
    await shop.admin.post('/admin/cache/invalidate').send({ all: true }).expect(200);
  });

  test('a table in any row order becomes the menu, with its ids, order and hidden rows', async () => {
    await shop.anyone.get('/index/catalog.json').expect(200, {});
    const file = fixture('categories-by-parent.csv');
    const warnings = [{ line: 1, message: 'Ignored columns: "cat_level".' }];
    await categories(file).expect(200, { created: 6, updated: 0, unchanged: 0, warnings });
    const tea = [{ catalog2Id: '31', id: '310', name: '绿茶/白茶' }];
    await shop.anyone.get('/index/catalog.json').expect(200, {
      3: [
        { catalog1Id: '3', catalog3List: [], id: '32', name: '咖啡豆' },
        { catalog1Id: '3', catalog3List: tea, id: '31', name: '茶叶' },
      ],
      7: [],
    });
    await categories(file).expect(200, { created: 0, updated: 0, unchanged: 6, warnings });
    const next = await shop.admin.post('/categories').send({ name: 'Next' }).expect(201);
    expect(next.body.id).toBeGreaterThan(310);
  });

  test("Google's list keeps its ids and twins, and gets its absent parents once", async () => {
    const { body } = await categories(fixture('categories-google.txt')).expect(200);
    expect(body).toMatchObject({
      created: 7,
      warnings: [at(4, '"Garden > Tools" has no row'), at(6, 'also on line 5')],
    });
    expect(await paths()).toEqual({
      900: 'Garden',
      12: 'Garden > Pots, Tubs & Planters',
      901: 'Garden > Tools',
      41: 'Garden > Tools > Spades',
      54: 'Garden > Seeds',
      55: 'Garden > Seeds',
      56: 'Garden > Seeds > Herbs - Annual',
    });
    expect((await shop.admin.get('/categories/56')).body.parentId).toBe(54);
    const again = await categories(fixture('categories-google.txt'));
    expect(again.body).toMatchObject({ created: 0, updated: 0, unchanged: 7 });
  });

  test('rows with no integer id match by path', async () => {
    await categories(table('5,Stationery,0')).expect(200);
    const { body } = await categories(fixture('categories-shopify.txt'));
    expect(body).toEqual({ created: 2, updated: 0, unchanged: 1, warnings: [] });
    const linked = await categories(table('p,Pens,s', 'i,Ink,p', 's,Stationery,', ',Paper,5'));
    expect(linked.body).toMatchObject({ created: 2, updated: 0, unchanged: 2 });
    expect(Object.values(await paths()).sort()).toEqual([
      'Stationery',
      'Stationery > Paper',
      'Stationery > Pens',
      'Stationery > Pens > Ink',
      'Stationery > Pens > Nibs: Fine',
    ]);
  });

  test('an id is updated, with a warning only if both name and parent change', async () => {
    await categories(lines('id,name,parent_id,sort', '1,A,,0', '2,B,1,7', '3,C,1,0', '4,D,1,0'));
    const { body } = await categories(table('2,Bee,1', '3,C,2', '4,Other,0'));
    expect(body).toEqual({ created: 0, updated: 3, unchanged: 0, warnings: [at(4, 'was "D"')] });
    expect(await paths()).toEqual({ 1: 'A', 2: 'A > Bee', 3: 'A > Bee > C', 4: 'Other' });
    expect((await shop.admin.get('/categories/2')).body.sort).toBe(7);
  });

  test('the parent may be under the heading "pid"', async () => {
    await categories(lines('id,name,pid,sort_order', '4,茶,0,1', '9,杯,4,1')).expect(200);
    expect(await paths()).toEqual({ 4: '茶', 9: '茶 > 杯' });
  });

  test('a new id that doubles a category gets a warning', async () => {
    await categories(table('1,Shoes,')).expect(200);
    const { body } = await categories(table('7,Shoes,'));
    expect(body).toMatchObject({ created: 1, warnings: [at(2, 'beside category 1')] });
  });

  test('a dry run lists each new category and each field that would change', async () => {
    await categories(table('1,A,', '2,B,1')).expect(200);
    const { body } = await categories(table('2,Bee,1', '3,C,2'), '?dryRun=true');
    expect(body.changes).toMatchObject([
      { line: 3, action: 'create', item: 'A > Bee > C' },
      { line: 2, action: 'update', item: 'A > B', field: 'name', from: 'B', to: 'Bee' },
    ]);
  });

  test('names that differ only in letter case get a warning, from either kind of file', async () => {
    const listed = await categories(lines('LPs', 'LPS'));
    expect(listed.body.warnings).toEqual([at(2, '"LPS" is created beside "LPs"')]);
    const { body } = await products(
      lines('name,sku,price,category', 'X,X,1,Maps', 'Y,Y,1,MAPS', 'Z,Z,1,lps'),
    );
    expect(body.warnings).toEqual([
      at(2, 'New categories'),
      at(3, '"MAPS" is created beside "Maps"'),
      at(4, '"lps" is created beside'),
    ]);
  });

  test('a file that renames most ids is told that it may be another tree', async () => {
    const roots = (name: string) => table(...[1, 2, 3, 4, 5].map((id) => `${id},${name} ${id},`));
    await categories(roots('Camping')).expect(200);
    const { body } = await categories(roots('Books'), '?dryRun=true');
    expect(body.warnings).toEqual([at(2, 'import it into an empty shop')]);
  });

  test('a first line that could be a title gets a warning', async () => {
    const { body } = await categories(lines('Our tree', 'A', 'A > B'), '?dryRun=true');
    expect(body.warnings).toEqual([at(1, 'If it is a title')]);
  });

  test('replace removes what the file lacks, but not its ancestors, nor products', async () => {
    await categories(table('1,A,', '2,B,1', '3,Old,', '4,Older,3'));
    await products(lines('name,price,categories', 'Lamp,5,Old > Older|A')).expect(200);
    expect((await product('lamp')).categoryIds).toEqual([4, 1]);
    const warnings = [at(1, '"Older"')];
    const report = { created: 0, updated: 0, unchanged: 1, removed: 2, warnings };
    expect((await categories(table('2,B,1'), '?replace=true&dryRun=true')).body).toMatchObject({
      ...report,
      changes: ['Old', 'Old > Older'].map((item) => ({ action: 'remove', item })),
    });
    expect((await categories(table('2,B,1'), '?replace=true')).body).toEqual(report);
    expect(await paths()).toEqual({ 1: 'A', 2: 'A > B' });
    expect((await product('lamp')).categoryIds).toEqual([1]);
    await categories(table(), '?replace=true').expect(422, /no rows/);
  });

  test('all errors come at once, with their lines, and nothing is written', async () => {
    const rows = ['1,Good,0', '2,Hen,3', '3,Egg,2', '4,Lost,99', '1,Twin,0', '5,,1', '6,a,b,1'];
    const { body } = await categories(table(...rows, 'x,Self,x', '7,Odd,y', '-8,Low,0'))
      .expect(422)
      .expect('Content-Type', /problem\+json/);
    expect(body.code).toBe('invalid_file');
    expect(body.errors).toEqual([
      at(3, 'cycle'),
      at(4, 'cycle'),
      at(5, 'parent id 99 is unknown'),
      at(6, 'also on line 2'),
      at(7, 'name must not be blank'),
      at(8, 'The header has 3 columns, and this row 4'),
      at(9, 'cycle'),
      at(10, '"y" is not an id'),
      at(11, 'id "-8"'),
    ]);
    expect(await shop.sql('SELECT id FROM category')).toEqual([]);
  });

  test('a move is checked against the categories that the file lacks', async () => {
    const chain = Array.from({ length: 10 }, (_, n) => `${n + 1},Level ${n + 1},${n}`);
    await categories(table(...chain, '20,Top,0')).expect(200);
    const before = await paths();
    expect((await categories(table('1,Level 1,3'))).body.errors).toEqual([at(2, 'cycle')]);
    const { body } = await categories(table('1,Level 1,20'));
    expect(body.errors).toEqual([at(2, '"Level 10" would be deeper than 10')]);
    expect(await paths()).toEqual(before);
  });
});
