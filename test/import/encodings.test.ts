import { expect, test } from 'vitest';
import { Findings } from '../../src/files/import/findings.js';
import { PIECE_BYTES, plainText } from '../../src/files/reading/text.js';
import { describeShop } from '../support/shop.js';
import { at, importsOf } from './support.js';

describeShop('an import in another encoding', (shop) => {
  const fileOf = (slug: string, name: number[]) =>
    Buffer.concat([Buffer.from(`slug,price,name\r\n${slug},1,`), Buffer.from(name)]);
  const send = (file: Buffer, type: string) =>
    shop.admin.post('/imports/products').set('content-type', type).send(file);

  test.each([
    ['windows-1252', fileOf('a', [0x80, 0x20, 0xe9, 0x92]), '€ é’'],
    ['"GBK"', fileOf('a', [0xb2, 0xe8, 0xba, 0xf8]), '茶壶'],
    ['utf-16', Buffer.from('\uFEFFslug\tprice\tname\r\na\t1\tThé', 'utf16le'), 'Thé'],
  ])(
    'is read as %s if that is named, and otherwise the error says how',
    async (charset, file, name) => {
      const { errors } = (await send(file, 'text/csv').expect(422)).body;
      expect(errors[0].message).toMatch(/charset=.*--encoding/);
      await send(file, `text/csv; charset=${charset}`).expect(200);
      expect((await importsOf(shop).product('a')).name).toBe(name);
    },
  );

  test('is refused at the first line that does not fit its name', async () => {
    const { body } = await send(fileOf('b', [0x81, 0x20]), 'text/csv; charset=gbk').expect(422);
    expect(body.errors).toEqual([at(2, 'not GBK')]);
  });

  test.each([
    ['binary', 'no known encoding'],
    ['ISO-8859-1', 'looks like UTF-8'],
  ])('in UTF-8 with the label %s is taken, with a warning', async (charset, words) => {
    const { body } = await send(fileOf('c', [0xc3, 0xa9]), `text/csv;charset=${charset}`).expect(
      200,
    );
    expect(body.warnings).toContainEqual(at(1, words));
  });
});

test('a line end that lies across two pieces is one line end', async () => {
  const line = 'a'.repeat(PIECE_BYTES / 2 - 1);
  const text = await plainText(Buffer.from(`${line}\r\nb`, 'utf16le'), new Findings(), 'utf-16le');
  expect(text.toString()).toBe(`${line}\nb`);
});
