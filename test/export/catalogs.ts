import fc from 'fast-check';
import pLimit from 'p-limit';
import type { Shop } from '../support/shop.js';
import { retryOn503 } from '../support/steps.js';

/** Text that a spreadsheet, the CSV syntax or an import's tidying would change. */
export const AWKWARD = [
  ...['=1+1', '+49 30', '-5', '@home', '＝1', '="007"', '\t=1', '\r=1', '=HYPERLINK("/x","y")'],
  ...["'", "'90s", "'=1", "''", `'"x"`, `'["a"]`, '["a"]', '[null]', '{}', '"', '15" wheel', '\\'],
  ...[
    '007',
    '0',
    '12',
    '4006381333931',
    '1E+5',
    '3e5',
    '1.50',
    '1,000,000',
    '1/2',
    'MAR-01',
    'true',
  ],
  ...[
    'a,b',
    'a;b',
    'a|b',
    'a > b',
    ' a ',
    'a\nb',
    'a\r\nb',
    'a\tb',
    'a\u00A0b',
    '\uFEFFa',
    '\u0001',
  ],
  ...['Default Title', 'Uncategorized', 'Total', 'none', 'NULL', 'sku', 'ean:1; upc:2', '&amp;'],
  ...['Cafe\u0301', 'Café', 'café', '茶壶', '🫖', '\uFFFD', '\u2028', '<p>x</p>', 'Tea', 'tea'],
];

const piece = fc.constantFrom(...AWKWARD);
export const awkwardText = fc.oneof(
  { arbitrary: piece, weight: 3 },
  fc.array(piece, { minLength: 2, maxLength: 3 }).map((pieces) => pieces.join('')),
  fc
    .string({ unit: 'grapheme', minLength: 1, maxLength: 6 })
    .filter((text) => !text.includes('\0')),
);
const name = awkwardText.filter((text) => /\S/.test(text));
const textOrEmpty = fc.oneof({ arbitrary: awkwardText, weight: 8 }, fc.constant(''));
const few = <T>(item: fc.Arbitrary<T>, maxLength = 3) => fc.array(item, { maxLength });
const byName = <T>(value: fc.Arbitrary<T>, maxKeys = 2) => fc.dictionary(name, value, { maxKeys });
const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { freq: 2 });
const url = fc.constantFrom(
  '/a.png',
  'https://img.example/b c.jpg',
  '/a|b.png',
  '/w,https://c',
  '-1.png',
);
const cents = fc.nat(2_000_000);

export const LOCATIONS = [
  { code: 'depot', name: '=Depot, north', priority: -1 },
  { code: '007', name: 'depot', priority: 5 },
];

const variant = fc.record({
  sku: name,
  price: cents,
  compareAtPrice: maybe(cents),
  barcode: maybe(textOrEmpty),
  image: maybe(url),
  options: byName(textOrEmpty, 5),
  inventoryPolicy: fc.constantFrom('deny', 'continue', 'untracked'),
  externalId: maybe(name),
  weightGrams: maybe(fc.nat(5000)),
  metadata: byName(textOrEmpty),
  units: fc.array(fc.oneof(fc.constant(0), fc.nat(2000)), { minLength: 3, maxLength: 3 }),
});

const product = fc.record({
  name,
  slug: name.filter((text) => /^[^\s/\\?#]+$/.test(text)),
  description: textOrEmpty,
  vendor: maybe(textOrEmpty),
  tags: few(name),
  categories: few(fc.nat()),
  published: fc.boolean(),
  listed: fc.boolean(),
  currency: fc.constantFrom('USD', 'EUR', 'JPY', 'KWD'),
  images: few(fc.record({ url, alt: maybe(textOrEmpty) })),
  externalId: maybe(name),
  attributes: byName(few(name)),
  metadata: byName(textOrEmpty),
  variants: fc.array(variant, { minLength: 1, maxLength: 4 }),
});

const category = fc.record({
  name: fc.oneof({ arbitrary: name, weight: 3 }, fc.constant('Twin')),
  parent: fc.nat(3),
  sort: fc.integer({ min: -5, max: 5 }),
  visible: fc.boolean(),
});

/** Fills an empty shop through its API, and not through an import. */
export async function fillAtRandom({ admin, sql }: Shop, seed: number, products: number) {
  const categories = fc.sample(category, { seed, numRuns: 30 });
  for (const [index, { name, parent, sort, visible }] of categories.entries()) {
    // A write through the API takes a tenth of a second, and these must come one after another.
    const values = [index + 1, name.trim(), Math.min(parent, index) || null, sort, Number(visible)];
    await sql(
      'INSERT INTO category (id, name, parent_id, sort, visible) VALUES (?,?,?,?,?)',
      values,
    );
  }
  for (const location of LOCATIONS) await admin.post('/stock/locations').send(location).expect(201);

  const taken = new Set<string>();
  const unique = (kind: string, text: string | null): string | null => {
    if (text === null) return null;
    if (taken.has(kind + text)) return unique(kind, `${text}${taken.size}`);
    taken.add(kind + text);
    return text;
  };
  const counts: object[] = [];
  const bodies = fc
    .sample(product, { seed, numRuns: products })
    .map(({ categories: picks, ...data }) => {
      const digits = { JPY: 0, KWD: 3 }[data.currency as string] ?? 2;
      const amount = (units: number | null) =>
        units === null ? null : (units / 10 ** digits).toFixed(digits);
      const variants = data.variants.map(({ units, ...each }) => {
        const sku = unique('sku', each.sku);
        ['default', ...LOCATIONS.map(({ code }) => code)].forEach((location, at) =>
          counts.push({ sku, location, onHand: units[at] }),
        );
        const prices = { price: amount(each.price), compareAtPrice: amount(each.compareAtPrice) };
        return { ...each, ...prices, sku, externalId: unique('variant', each.externalId) };
      });
      return {
        ...data,
        variants,
        slug: unique('slug', data.slug),
        externalId: unique('product', data.externalId),
        categoryIds: picks.map((pick) => 1 + (pick % categories.length)),
      };
    });
  await pLimit(16).map(bodies, async (body) => {
    const { status, text } = await retryOn503(() => admin.post('/products').send(body));
    if (status !== 201) throw new Error(text);
  });
  await admin
    .post('/stock/counts')
    .set('idempotency-key', 'fill')
    .send({ items: counts })
    .expect(201);
}

async function allOf({ admin }: Shop, path: string) {
  const items: any[] = [];
  for (let cursor; cursor !== null;) {
    const { body }: any = await admin.get(path).query({ limit: 200, cursor }).expect(200);
    items.push(...body.items);
    cursor = body.nextCursor;
  }
  return items;
}

/** All that an export must carry, as the API shows it. Products have other ids in another shop. */
export async function contentsOf(shop: Shop) {
  const products = await allOf(shop, '/admin/products');
  const codes = ['default', ...LOCATIONS.map(({ code }) => code)];
  const unitsAt = async (code: string) =>
    (await allOf(shop, `/stock/items?location=${code}`))
      .filter(({ onHand }) => onHand !== 0)
      .map(({ sku, onHand }) => [code, sku, onHand]);
  return {
    categories: (await shop.admin.get('/admin/categories').expect(200)).body,
    // As text, so that the order of options counts.
    products: products.map((each) =>
      JSON.stringify({ ...each, id: 0, createdAt: 0, updatedAt: 0 }, null, 1),
    ),
    locations: (await shop.admin.get('/stock/locations').expect(200)).body,
    stock: (await Promise.all(codes.map(unitsAt))).flat(),
  };
}
