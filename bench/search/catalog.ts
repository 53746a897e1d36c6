import type { IndexedCategory, IndexedProduct } from '../../src/search/index/index.js';

/** From 0 up to 1, and the same for the same seed. */
export function randomFrom(seed: number): () => number {
  let state = Math.imul(seed, 0x85ebca6b);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
  };
}

export const pick = <T>(random: () => number, choices: T[]): T =>
  choices[Math.floor(random() * choices.length)]!;

/** Rank `r` has a share proportional to 1 / (r + 5): the commonest word is in a tenth of the names. */
function zipf<T>(random: () => number, choices: T[]): T {
  return choices[Math.floor(5 * (choices.length / 5 + 1) ** random() - 5)]!;
}

const ONSETS = 'b bl br c ch cl cr d dr f fl g gr h j k l m n p pl r s sh sl st t th tr v w'.split(
  ' ',
);
const VOWELS = 'a a e e i i o o u ai ea oo'.split(' ');
const CODAS = ['', '', '', '', '', ...'ck d g l m n nd ng nt p r s st t x'.split(' ')];

/** Distinct words of one to three syllables, which share n-grams as a language's do. */
function inventWords(seed: number, count: number): string[] {
  const random = randomFrom(seed);
  const syllable = (): string => pick(random, ONSETS) + pick(random, VOWELS) + pick(random, CODAS);
  const words = new Set<string>();
  while (words.size < count) {
    const word = Array.from({ length: pick(random, [1, 2, 2, 2, 3]) }, syllable).join('');
    if (word.length >= 3) words.add(word[0]!.toUpperCase() + word.slice(1));
  }
  return [...words];
}

const WORDS = inventWords(1, 50_000);
const VENDORS = inventWords(2, 1000);
const TAGS = WORDS.slice(100, 2100).map((word) => word.toLowerCase());
const COLORS = 'Black White Gray Blue Red Green Navy Brown Beige Pink Yellow Orange'.split(' ');
const SIZES = 'XS S M L XL XXL'.split(' ');
const MATERIALS = 'Cotton Steel Oak Wool Leather Glass Nylon Linen Bamboo Brass Silk'.split(' ');
const STYLES = WORDS.slice(3000, 3040);

const range = (first: number, count: number): number[] =>
  Array.from({ length: count }, (_, at) => first + at);

const parentOf = (id: number): number | null =>
  id >= 1000 ? Math.floor(id / 10) : id >= 100 ? Math.floor(id / 10) - 9 : null;

/** Ten roots, with ten branches each, with ten leaves each. */
export const CATEGORIES: IndexedCategory[] = [range(1, 10), range(100, 100), range(1000, 1000)]
  .flat()
  .map((id) => ({ id, parentId: parentOf(id), name: WORDS[200 + id]!, visible: true }));

/** Popular leaves are spread over the roots. */
const LEAVES = range(0, 1000).map((rank) => 1000 + ((rank * 317) % 1000));

/** A leaf, its branch and its root. */
export const lineageOf = (leaf: number): number[] => [
  leaf,
  parentOf(leaf)!,
  parentOf(parentOf(leaf)!)!,
];

export function categoryNameOf(id: number): string {
  return WORDS[200 + id]!;
}

/** The same product for the same id, with 3 variants on average. */
export function productOf(id: number): IndexedProduct {
  const random = randomFrom(id);
  const below = (limit: number): number => Math.floor(random() * limit);
  const several = <T>(count: number, choices: T[]): T[] => [
    ...new Set(range(0, count).map(() => zipf(random, choices))),
  ];

  const model = random() < 0.2 ? [`${pick(random, [...'ACGMRSTVXZ'])}${100 + below(900)}`] : [];
  const name = [...several(3 + below(3), WORDS), ...model].join(' ');
  const slug = name.toLowerCase().replaceAll(' ', '-') + `-${id.toString(36)}`;
  const vendor = zipf(random, VENDORS);
  const price = Math.round(5 * 100 ** random()) * 10_000 - 100;
  const isReduced = random() < 0.15;
  const firstSize = below(3);
  const sizes = random() < 0.5 ? [undefined] : SIZES.slice(firstSize, firstSize + 2 + below(3));
  const variants = several(1 + below(2), COLORS).flatMap((Color) =>
    sizes.map((Size, step) => ({
      sku: [vendor.slice(0, 3), id, Color.slice(0, 3), Size ?? 'OS'].join('-').toUpperCase(),
      price: price + step * 20_000,
      compareAtPrice: isReduced ? 2 * price + 100_100 : null,
      options: { Color, ...(Size && { Size }) },
      inStock: random() < 0.85,
    })),
  );
  return {
    id,
    slug,
    name,
    vendor,
    image: `https://cdn.example.com/products/${id}/${below(2 ** 32).toString(16)}.jpg`,
    currency: 'USD',
    published: true,
    listed: true,
    tags: several(1 + below(4), TAGS),
    categoryIds: several(random() < 0.2 ? 2 : 1, LEAVES),
    attributes: { Material: several(1, MATERIALS), Style: several(1, STYLES) },
    variants,
  };
}
