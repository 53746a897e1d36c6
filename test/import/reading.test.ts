import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { at, categoriesIn, errorsOf, fixture, lines, productsIn } from './support.js';

const write = (rows: string[][], separator = ',', always = false) => {
  const cell = (text: string) =>
    always || /[",;\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  return lines(...rows.map((row) => row.map(cell).join(separator)));
};
const cellsOf = (file: string): string[][] => parse(file);
const withHeader = (file: string, change: (heading: string) => string) =>
  write(cellsOf(file).map((row, n) => (n === 0 ? row.map(change) : row)));

const ANY_TEXT: Record<string, (file: string) => string> = {
  'a BOM': (file) => `\uFEFF${file}`,
  CRLF: (file) => file.replaceAll('\n', '\r\n'),
  CR: (file) => file.replaceAll('\n', '\r'),
  'no last line end': (file) => file.trimEnd(),
  'blank lines': (file) => `\n${file.replace('\n', '\n  \n\n')}\n\n`,
  'a title': (file) => `Our shop\n\n${file}`,
  'separate accents': (file) => file.normalize('NFD'),
};

const TABLES: typeof ANY_TEXT = {
  ...ANY_TEXT,
  semicolons: (file) => write(cellsOf(file), ';'),
  tabs: (file) => write(cellsOf(file), '\t'),
  'a space after each comma': (file) => write(cellsOf(file), ', '),
  'quotes around everything': (file) => write(cellsOf(file), ',', true),
  "Excel's separator line": (file) => `sep=;\n${write(cellsOf(file), ';')}`,
  'export details on top': (file) => `Name,"Spring, final"\nType,export\n,,\n${file}`,
  'the header again': (file) => `${file}${file.split('\n')[0]}\n`,
  'rows of separators': (file) => `${file},,,\n,,,\n`,
  'an empty last column': (file) => write(cellsOf(file).map((row) => [...row, ''])),
  'a separator after each row': (file) =>
    write(cellsOf(file).map((row, n) => (n ? [...row, ''] : row))),
  'columns reversed': (file) => write(cellsOf(file).map((row) => row.toReversed())),
  'headings respelt': (file) =>
    withHeader(file, (name) => ` ${name.toUpperCase().replace('_', ' ')} `),
  'whole numbers with a point': (file) =>
    write(cellsOf(file).map((row) => row.map((cell) => cell.replace(/^(0|-?[1-9]\d?)$/, '$&.0')))),
  'text marks': (file) =>
    write(
      cellsOf(file).map((row) =>
        row.map((cell) => cell.replace(/^0\d+$/, '="$&"').replace(/^\d+$/, "'$&")),
      ),
    ),
};

describe.each([
  ['categories-by-parent.csv', categoriesIn, TABLES],
  ['categories-google.txt', categoriesIn, ANY_TEXT],
  ['categories-shopify.txt', categoriesIn, ANY_TEXT],
  ['products-own.csv', productsIn, TABLES],
  ['products-shopify.csv', productsIn, TABLES],
  ['products-woocommerce.csv', productsIn, TABLES],
])('%s reads the same', (name, read, changes) => {
  test.each(Object.entries(changes))('with %s', async (_, change) => {
    expect(await read(change(fixture(name)))).toEqual(await read(fixture(name)));
  });
});

describe('prices', () => {
  const priced = (cell: string, currency?: string) =>
    productsIn(
      write([
        ['name', 'price'],
        ['A', cell],
      ]),
      currency,
    );

  test.each([
    ['12,5', '12.5'],
    ['1,234.50', '1234.5'],
    ['1.234,50', '1234.5'],
    ['1\u00A0234,5', '1234.5'],
    ["1'234.50", '1234.5'],
    ['1,23,456.00', '123456'],
    ['1.234.567', '1234567'],
    ['.5', '0.5'],
    ['0.500', '0.5'],
    ['1.2345E+03', '1234.5'],
    ['5e-2', '0.05'],
    ['１２．５', '12.5'],
    ['$ 12.50', '12.5'],
    ['12.50 USD', '12.5'],
    ['12,50 €', '12.5', 'EUR'],
    ['￥1,250', '1250', 'JPY'],
    ['1.250', '1.25', 'KWD'],
  ])('%s is %s', async (cell, price, currency = 'USD') => {
    expect((await priced(cell, currency))[0]!.variants[0]!.price).toBe(price);
  });

  test.each([
    ['1,250', 'ambiguous'],
    ['19.990', 'ambiguous'],
    ['1,2,3', 'not a number'],
    ['12 50', 'not a number'],
    ['1,234,56', 'not a number'],
    ['10-12', 'not a number'],
    ['#N/A', 'not a number'],
    ['0x10', 'not a number'],
  ])('%s is refused as %s', async (cell, words) => {
    expect(await errorsOf(priced(cell))).toEqual([at(2, words)]);
  });

  test('an amount is read exactly as any locale writes it', async () => {
    const locale = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN', 'pt-BR');
    const property = fc.asyncProperty(fc.nat(2 ** 31 - 1), locale, async (cents, name) => {
      const cell = (cents / 100).toLocaleString(name, { minimumFractionDigits: 2 });
      expect((await priced(cell))[0]!.variants[0]!.price).toBe(String(cents / 100));
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

test.each([
  ['Tea\nFood, Drink\n', ['Tea', 'Food, Drink']],
  ['path\nA>B\n"A > C, D",,\n', ['A', 'A > B', 'A > C, D']],
  ['Caf\uFFFD\n', ['Caf\uFFFD']],
  ['1\tA\n2 – A > B\n', ['A', 'A > B']],
  ['id,name,parent_id\n1,A,\n1.1,B,1\n1-2,C,1.1\n', ['A', 'A > B', 'A > B > C']],
  ['id,path\n,3 - 6 Months\n', ['3 - 6 Months']],
  ['A\n  A > B\n', ['A', 'A > B']],
  ['Our tree\nMay 2030\n\nA\nA > B\n', ['A', 'A > B']],
  ['Our tree:\nA > B\n', ['A', 'A > B']],
  ['Our tree\nCategory\nA > B\n', ['A', 'A > B']],
  ['Gifts\n\nA > B\n\nC\n', ['Gifts', 'A', 'A > B', 'C']],
  ['A\n\nA > B\n', ['A', 'A > B']],
  ['Path;ID\nA > B;2\n', ['A', 'A > B']],
  ['id,name,parent_id\n1,15" wheels,NULL\n', ['15" wheels']],
])('categories in %j', async (file, paths) => {
  expect((await categoriesIn(file)).map(([, path]) => path)).toEqual(paths);
});

test.each([
  ['', [at(1, 'no categories')]],
  ['id,name\n1,A\n', [at(1, '"parent_id" is missing')]],
  ['id,name,Name,parent_id\n1,A,B,0\n', [at(1, 'twice')]],
  ['1,Phones,0\n2,Cases,1\n', [at(1, 'neither a list of paths nor a known table')]],
  ['Shoes\n\tBoots\nHats\n', [at(2, 'Indenting')]],
  ['Baby\nToys > Cars\n3 - 6 Months\n', [at(3, 'an id or the start of a name')]],
  ['nr;titel\n1;Phones\n', [at(1, 'neither')]],
  ['[{"id": 1}]', [at(1, 'neither')]],
  [fixture('products-woocommerce.csv'), [at(1, 'holds products')]],
  ['id,name,parent_id\n1,A,0\n\n2,"B,0\n3,C,0\n', [at(4, 'quote')]],
  ['id,name,parent_id\n1,,0\n2,"B,0\n3,"C",0\n', [at(2, 'blank'), at(3, 'quote')]],
  ['id,name,parent_id\n1,A,0\n2,Cut of', [at(3, 'this row 2')]],
  [
    `A > > B\n${'C > '.repeat(10)}C\nD > ${'x'.repeat(256)}\n`,
    [at(1, 'blank'), at(2, 'deeper'), at(3, '255')],
  ],
  [Buffer.from('A\r\nCafé\r\nB\r\nThé\r\n', 'latin1'), [at(2, 'not UTF-8')]],
  [Buffer.from('\uFEFFid,name\n1,A\n', 'utf16le'), [at(1, 'not UTF-8')]],
  [`${'\n'.repeat(500_000)}A\n`, [at(500_001, '500,000 rows')]],
  [
    Array.from({ length: 10_001 }, (_, n) => `${n}x${'>A'.repeat(9)}`).join('\n'),
    [at(10_001, '100,000 categories')],
  ],
  ['A\nB\0\n', [at(2, 'NUL')]],
])('a malformed category file is refused (%#)', async (file, errors) => {
  expect(await errorsOf(categoriesIn(file))).toEqual(errors);
});

test.each([
  ['', [at(1, 'empty')]],
  ['A > B\n', [at(1, 'No header')]],
  ['Handle,Title\na,A\n', [at(1, '"Variant Price" is missing')]],
  ['sku,cost\nA,1\n', [at(1, '"price" is missing')]],
  ['ID,Name,Regular price\n7,A,1\n7,B,1\n', [at(3, 'The id "7" is also on line 2')]],
  ['Name,Regular price,Sale price,Date sale price ends\nA,2,1,soon\n', [at(2, 'not a date')]],
  ['name,price,quantity\nA,12,50,\n', [at(2, 'this row 4')]],
  ['price\n1\n', [at(1, '"sku" if this is a price list')]],
  [`name,price\n${'A,1\n'.repeat(3000)}`, [at(2, '2048 variants')]],
  [`name,price\nA,1\n${','.repeat(4_400_000)}`, [at(3, 'longer than 4 MB')]],
  ['name,price\nA,1\nTotal,1\n', [at(3, 'row of totals')]],
  ['name,price,images\nA,1,javascript:void(0)\n', [at(2, 'http')]],
  [`name,price,images\nA,1,${'a|'.repeat(2000)}\n`, [at(2, 'more than 1000 values')]],
  ['name,price,published\nA,1,maybe\n', [at(2, 'not one of')]],
  ['name;price;quantity\nA;1;1.000\n', [at(2, 'ambiguous')]],
  [`name,price\n${'x'.repeat(4_400_000)},1\n`, [at(2, 'longer than 4 MB')]],
])('a malformed product file is refused (%#)', async (file, errors) => {
  expect(await errorsOf(productsIn(file))).toEqual(errors);
});

test("a sale's end is read as spreadsheets rewrite it, unless its two readings disagree", async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2030-06-15T12:00Z') });
  onTestFinished(() => void vi.useRealTimers());
  const ending = (date: string) =>
    productsIn(lines('Name,Regular price,Sale price,Date sale price ends', `A,2,1,${date}`));
  const on = ['2030-06-15', '2030/7/1 0:00:00', '6/15/2030 1:00 PM', '01.07.2030', '07/08/2030'];
  const over = ['2030-06-15 9:00:00', '6/15/2030 12:30 AM', '14/06/2030', '01/02/2030'];
  for (const date of [...on, ...over]) {
    const { salePrice } = (await ending(date))[0]!.variants[0]!;
    expect(salePrice, date).toBe(on.includes(date) ? '1' : null);
  }
  expect(await errorsOf(ending('01/07/2030'))).toEqual([at(2, 'ambiguous')]);
});

test.each(['|', ', ', ';', '\n'])('image URLs may be separated by %j', async (separator) => {
  const urls = ['https://img.example/w_9,h_9/a b.jpg', 'https://img.example/c.jpg'];
  const row = `A,1,"${urls.join(separator)}"`;
  const [product] = await productsIn(lines('name,price,images', row, row));
  expect(product!.images!.map(({ url }) => url)).toEqual(urls);
});

test('a WooCommerce name loses its HTML escape', async () => {
  const [product] = await productsIn(lines('Name,Regular price', 'Salt &amp; Pepper,1'));
  expect(product).toMatchObject({ name: 'Salt & Pepper' });
});

test('a barcode loses the separators that a spreadsheet gave it', async () => {
  const [product] = await productsIn(lines('name;price;barcode', 'A;1;4.006.381.333.931'));
  expect(product!.variants[0]!.barcode).toBe('4006381333931');
});

test('lines are counted right across the pieces of a large CRLF file', async () => {
  const rows = Array.from({ length: 9000 }, (_, n) => `Tasse ${n},1,"é\r\né"`);
  const file = ['Title', 'name,price,description', ...rows, '', 'Last,free,'].join('\r\n');
  expect(await errorsOf(productsIn(file))).toEqual([at(18_004, '"free"')]);
});
