import { expect, it } from 'vitest';
import type { Shop } from '../support/shop.js';
import { addProduct, unique } from './support.js';

const KINDS = [
  [
    'products',
    'name',
    () => ({ name: 'A', metadata: { a: 'b' }, variants: [{ sku: unique('S'), price: '1' }] }),
  ],
  ['categories', 'name', () => ({ name: 'A' })],
  ['users', 'displayName', () => ({ username: unique('u'), email: `${unique('u')}@b.example` })],
] as const;

export function ifMatch(shop: Shop) {
  const etagOf = async (path: string) => (await shop.admin.get(path).expect(200)).headers.etag!;
  const patch = (path: string, etag: string, changes: object) =>
    shop.admin.patch(path).set('If-Match', etag).send(changes);

  it.concurrent.each(KINDS)(
    'refuses the second of two editors of %s',
    async (kind, field, fields) => {
      const created = await shop.admin.post(`/${kind}`).send(fields()).expect(201);
      const path = `/${kind}/${created.body.id}`;
      const adminPath = kind === 'users' ? path : `/admin${path}`;
      expect(await etagOf(adminPath)).toBe(created.headers.etag);

      for (const readAt of [path, adminPath]) {
        const etag = await etagOf(readAt);
        const answers = await Promise.all(
          [1, 2].map(() => patch(path, etag, { [field]: unique('By') })),
        );
        const [won, lost] = answers.toSorted((a, b) => a.status - b.status);
        expect([won!.status, lost!.status, lost!.body.code]).toEqual([
          200,
          412,
          'precondition_failed',
        ]);
        await shop.admin.delete(path).set('If-Match', etag).expect(412);
        const { body, headers } = await shop.admin.get(adminPath);
        expect([body, headers.etag]).toEqual([won!.body, won!.headers.etag]);
      }
      await shop.admin
        .delete(path)
        .set('If-Match', await etagOf(path))
        .expect(204);
      await patch(path, '*', {}).expect(404);
    },
  );

  it.concurrent('takes the weak form, a list and *, and nothing else', async () => {
    const path = `/products/${(await addProduct(shop, { description: 'Long. '.repeat(500) })).id}`;
    const weak = await etagOf(path);
    expect(weak).toMatch(/^W\/"/);
    const headers = [weak, weak.slice(2), `"a,b", ${weak}`, '*', '"*"', '', weak.slice(3, -1)];
    const answers = await Promise.all(headers.map((header) => patch(path, header, {})));
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200, 412, 412, 412]);
  });

  it.concurrent('sees a change of metadata, and a bulk edit, from the public ETag', async () => {
    const { id, variants } = await addProduct(shop);
    const path = `/products/${id}`;
    for (const [route, body] of [
      [path, { metadata: { a: 'b' } }],
      ['/variants', { items: [{ sku: variants[0].sku, price: '2' }] }],
    ] as const) {
      const etag = await etagOf(path);
      await shop.admin.patch(route).send(body).expect(200);
      await patch(path, etag, { variants }).expect(412);
    }
  });
}
