import { expect, test } from 'vitest';
import { Findings, MAX_FINDINGS } from '../../src/files/import/findings.js';
import { listsFor, PackedList } from '../../src/files/import/packed-list.js';
import { readProducts } from '../../src/files/import/products/formats/read-products.js';
import { at, errorsOf } from './support.js';

test('a product file may have 500,000 rows, and not one more', async () => {
  const parse = (rows: number) =>
    readProducts(Buffer.from(`sku,price\n${'A,1\n'.repeat(rows)}`), {
      findings: new Findings(),
      currency: 'USD',
      roundPrices: false,
    });
  expect(await errorsOf(parse(500_001))).toEqual([at(500_002, '500,000 rows at most')]);
});

test('of a flood of warnings, those of the first lines are listed and the rest counted', () => {
  const findings = new Findings();
  for (let line = 50_000; line > 0; line--) findings.warn(line, 'Odd.');
  const listed = findings.copy().listWarnings();
  expect(listed.map(({ line }) => line)).toEqual(listed.map((_, at) => at + 1));
  expect(listed[MAX_FINDINGS]).toEqual(at(MAX_FINDINGS + 1, '40000 more warnings'));
});

test('a packed list gives back what it was given, also after it has grown', () => {
  const items = Array.from({ length: 300 }, (_, n) => ({ n, text: '茶🦊"\n'.repeat(n) }));
  const list = new PackedList<object>();
  for (const item of items) list.push(item);
  expect([...list]).toEqual(items);
});

test('a file of many lines or many bytes is packed', () => {
  const isPacked = (text: Buffer) => listsFor(text)() instanceof PackedList;
  const files = [Buffer.alloc(1000, '\n'), Buffer.alloc(150_001, '\n'), Buffer.alloc(30e6, 'a')];
  expect(files.map(isPacked)).toEqual([false, true, true]);
});
