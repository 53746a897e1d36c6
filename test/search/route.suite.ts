import { beforeAll, expect, it, vi } from 'vitest';
import { seed } from '../catalog/support.js';
import type { Shop } from '../support/shop.js';
import { count, found, search } from './shop-support.js';

const BIKES = 100;
const OTHER = 101;
const times = (count: number, each: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => each(n));

export function routeTests(shops: Shop[]) {
  let shop: Shop;

  beforeAll(async () => {
    shop = shops.at(-1)!;
    let serial = 0;
    const product = (name: string, categoryId: number, fields = {}) => ({
      name,
      categoryIds: [categoryId],
      variants: [{ sku: `route${++serial}`, price: '10' }],
      ...fields,
    });
    const cap = {
      slug: 'cap',
      vendor: 'Capper',
      images: [{ url: '/cap.png' }, { url: '/cap-back.png' }],
      variants: [
        { sku: 'cap1', price: '9.5', compareAtPrice: '12', options: { Fit: 'S', Hue: 'red' } },
        { sku: 'cap2', price: '20', options: { Fit: 'L', Hue: 'blue' } },
      ],
    };
    const words = ['Men’s Coat', "Men's Vest", 'Łza Ørn Đak', 'Ёж', 'Titanium Gr.49', 'T Shirt'];
    await seed(
      shops[0]!,
      [{ id: BIKES }, { id: OTHER }],
      [
        product('Seat Post', BIKES, { tags: ['Saddle', 'chain', 'light'] }),
        ...['Keychain', 'Flight Bag', 'Leather Saddle', 'Half-Link Chain', 'Tail Light'].map(
          (name) => product(name, BIKES),
        ),
        product('City Helmet', BIKES),
        ...words.map((name) => product(name, OTHER)),
        product('Beanie', OTHER, cap),
      ],
    );
    await count(shops[0]!, { cap2: 3 });
    await vi.waitUntil(
      async () => (await search(shop, 'vendor=Capper&inStock=true')).total,
      20_000,
    );
  });

  it('answers with cards and facets', async () => {
    expect(await search(shop, 'vendor=Capper&facets=option.Fit,price')).toEqual({
      total: 1,
      page: 1,
      items: [
        {
          id: expect.any(Number),
          slug: 'cap',
          name: 'Beanie',
          vendor: 'Capper',
          image: '/cap.png',
          currency: 'USD',
          minPrice: '9.50',
          maxPrice: '20.00',
          compareAtPrice: '12.00',
          inStock: true,
        },
      ],
      facets: {
        'option.Fit': ['L', 'S'].map((value) => ({ value, count: 1 })),
        price: { min: '9.50', max: '20.00' },
      },
    });
  });

  it('gives the newest 24 by default', async () => {
    const { items, facets } = await search(shop);
    expect([items.length, items[0].name, facets]).toEqual([24, 'Beanie', {}]);
  });

  it.each([
    ['option.Fit=S&option.Hue=red', 1],
    ['option.Fit=S&option.Hue=blue', 0],
    ['option.Fit=S&option.Fit=L&option.Hue=blue', 1],
    ['option.Fit=L&inStock=true', 1],
    ['option.Fit=S&inStock=true', 0],
    ['option.Fit=L&maxPrice=19.99', 0],
    ['option.Fit=L&onSale=true', 0],
  ])('holds one variant to all of %s', async (query, total) => {
    expect(await search(shop, query)).toMatchObject({ total });
  });

  it.each([
    ['saddle', ['Leather Saddle', 'Seat Post']],
    ['chain', ['Half-Link Chain', 'Keychain', 'Seat Post']],
    ['light', ['Tail Light', 'Flight Bag', 'Seat Post']],
  ])('puts %s in a name first', async (q, names) => {
    expect(await found(shop, { q, categoryId: BIKES })).toEqual(names);
  });

  it('ignores the fields that a form left empty', async () => {
    const empty = 'q=&tag=&minPrice=&categoryId=&inStock=&sort=&option.Fit=&option.Fit=';
    expect(await found(shop, `${empty}&vendor=&vendor=Capper`)).toEqual(['Beanie']);
  });

  it('forgives a typo, and says so', async () => {
    expect(await search(shop, { q: 'helmt', categoryId: BIKES })).toMatchObject({
      items: [{ name: 'City Helmet' }],
      correctedQuery: 'helmet',
    });
  });

  it.each([
    ['men’s', ['Men’s Coat', "Men's Vest"]],
    ["men's", ['Men’s Coat', "Men's Vest"]],
    ['lza orn dak', ['Łza Ørn Đak']],
    ['еж', ['Ёж']],
    ['gr49', ['Titanium Gr.49']],
    ['t-shirt', ['T Shirt']],
  ])('finds %s as people type it', async (q, names) => {
    expect(await found(shop, { q, categoryId: OTHER })).toEqual(names);
  });

  it('has the headers of a public read, and one ETag on every replica', async () => {
    const ask = (each: Shop) => each.anyone.get('/search').set('Accept-Encoding', 'identity');
    const { headers, text } = await ask(shops[0]!).expect(200);
    expect(headers).toMatchObject({ 'cache-control': 'public, no-cache', vary: 'Accept-Encoding' });
    await ask(shop).set('If-None-Match', headers.etag!).expect(304, '');
    const zipped = await shop.anyone.get('/search').expect('content-encoding', 'gzip');
    expect([zipped.text, zipped.headers.etag]).toEqual([text, `W/${headers.etag}`]);
    await shop.anyone.head('/search?limit=1').expect(200);
  });

  it.each([
    ['colour', 'colour=red'],
    ['__proto__', '__proto__=x'],
    ['option.', 'option.=x'],
    ['q', `q=${times(17, (n) => `w${n}`).join('+')}`],
    ['q', 'q=a&q=b'],
    ['q', 'q=%00'],
    ['query', times(13, (n) => `option.o${n}=x`).join('&')],
    ['option.Fit', times(101, (n) => `option.Fit=${n}`).join('&')],
    ['categoryId.0', 'categoryId=one'],
    ['facets', `facets=${times(31, (n) => `option.o${n}`).join()}`],
    ['facets', 'facets=colour'],
    ['facetLimit', 'facetLimit=1001'],
    ['minPrice', 'minPrice=-1'],
    ['maxPrice', 'maxPrice=1e3'],
    ['inStock', 'inStock=yes'],
    ['sort', 'sort=id'],
    ['page', 'page=0'],
    ['page', 'page=51&limit=200'],
    ['limit', 'limit=201'],
  ])('refuses a bad %s (%#)', async (field, query) => {
    const { body } = await shop.anyone.get(`/search?${query}`).expect(400);
    expect(body).toMatchObject({ code: 'invalid_request', errors: [{ field }] });
  });

  it('gives the last page that it allows', async () => {
    expect(await search(shop, 'page=50&limit=200')).toMatchObject({ page: 50, items: [] });
  });
}
