import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as cells from '../../src/files/export/cells.js';
import { Findings } from '../../src/files/import/findings.js';
import { Row } from '../../src/files/reading/row.js';
import { awkwardText } from './catalogs.js';

function rowWith(cell: string) {
  const columns = { slots: new Map([['a', 0]]), headings: ['a'], delimiter: ',' };
  // As the file's reader leaves it.
  const read = cell.replace(/\r\n?/g, '\n').trim();
  return new Row<'a'>(2, [read], { ...columns, findings: new Findings() });
}

test('any text is read back as it was, and is no formula', () => {
  const property = fc.property(awkwardText, (text) => {
    const written = [cells.longText(text), cells.text(text), cells.code(text)];
    const [long, line, code] = written.map(rowWith);
    expect([long!.raw('a'), line!.text('a'), code!.code('a')]).toEqual([text, text, text]);
    for (const cell of written) expect(cell).not.toMatch(/^\s*[=+@-]/);
  });
  fc.assert(property, { seed: 16, numRuns: 3000 });
});

test.each(['TEE-M', '1234', 'XL', '100 g', 'B-52', '茶壶'])(
  'the code %s is written as it is',
  (code) => {
    expect(cells.code(code)).toBe(code);
  },
);

test.each([
  '007',
  '4006381333931',
  '3E5',
  '9.50',
  '1/2',
  '10-12',
  'MAR-01',
  '2 May',
  '9 am',
  '5%',
  'true',
  '-S',
])('the code %s is marked as text', (code) => expect(cells.code(code)).toBe(`'${code}`));
