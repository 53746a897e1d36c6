import type {
  IndexedCategory,
  IndexedProduct,
  ListRequest,
  SearchQuery,
} from '../../src/search/index/index.js';

const WORDS = `saddle saddles paddle chain keychain light lights flight helmet helmets helm red blue
  T Shirt t-shirt Gr.49 men's Men’s Łódź Søren Größe ёлка Ελλάς 手机 华为手机壳 ＵＳＢ usb-c C++ 1.5 15
  100% & 😀 ﬃ waterproof waterproofing a 1,000 1000 ml 1½`.split(/\s+/);
const TYPED =
  `helmt hlemet sadle saddel chian ligth waterprof wtaerprooof tshirt gr49 lodz soren grosse
  елка ελλασ 机 e sh - % zzzzzz sku-1 u-2 acme oak small group 1 red,blue
  redblue helmeta red-sadle t-shirts 15ml 1.000 1/2`.split(/\s+/);
const VENDORS = ['Acme', 'acme', 'Bell & Co', 'Ørsted', '华为', null];
const TAGS = ['new', 'Sale', 'red', 'night light', '50%'];
const OPTIONS = { Size: ['Small', 'Medium', 'Large'], Color: ['Red', 'Blue', 'Light Green'] };
const ATTRIBUTES = { Material: ['Oak', 'Steel', 'Wool'], Size: ['Small', 'Huge'] };
const FACETS = 'category vendor tag price option.Size option.Color attribute.Material attribute.No';

/** Products, trees and queries from a seed. The few words and values make for many matches and ties. */
export class RandomCatalog {
  constructor(
    private state: number,
    readonly categoryCount = 12,
  ) {}

  /** From 0 up to `limit`. */
  below(limit: number): number {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  /** At least `least` and at most `most` of them, without repeats. */
  some<T>(choices: readonly T[], least: number, most: number): T[] {
    const length = least + this.below(most - least + 1);
    return [...new Set(Array.from({ length }, () => this.pick(choices)))];
  }

  /** Whole units, so that every currency has it. */
  price(): number {
    return this.below(30) * 10_000;
  }

  /** Ids from 1, each after its parent. */
  categories(): IndexedCategory[] {
    return this.categoryIds().map((id) => ({
      id,
      parentId: id <= 2 ? null : 1 + this.below(id - 1),
      name: `Group ${this.pick(WORDS)}`,
      visible: !this.oneIn(8),
    }));
  }

  product(id: number): IndexedProduct {
    const optionNames = this.some(['Size', 'Color'] as const, 0, 3);
    const attributeNames = this.some(['Material', 'Size'] as const, 0, 2);
    return {
      id,
      slug: `product-${id}`,
      name: this.some(WORDS, 1, 4).join(' '),
      vendor: this.pick(VENDORS),
      image: this.oneIn(2) ? `/images/${this.below(100)}.jpg` : null,
      currency: this.pick(['USD', 'USD', 'JPY', 'KWD']),
      published: !this.oneIn(10),
      listed: !this.oneIn(10),
      tags: this.some(TAGS, 0, 3),
      categoryIds: this.some(this.categoryIds(), 0, 3),
      attributes: Object.fromEntries(
        attributeNames.map((name) => [name, this.some(ATTRIBUTES[name], 1, 2)]),
      ),
      variants: Array.from({ length: 1 + this.below(4) }, (_, position) => ({
        sku: `SKU-${id}-${position}${this.oneIn(4) ? '/RED' : ''}`,
        price: this.price(),
        compareAtPrice: this.oneIn(3) ? this.price() : null,
        options: Object.fromEntries(
          optionNames.filter(() => !this.oneIn(8)).map((name) => [name, this.pick(OPTIONS[name])]),
        ),
        inStock: !this.oneIn(3),
      })),
    };
  }

  /** Whole words, pieces of words, and words as people mistype them. */
  words(): string {
    const piece = (word: string) => [...word].slice(this.below(2), 2 + this.below(5)).join('');
    const word = () =>
      this.oneIn(3) ? this.pick(TYPED) : this.oneIn(2) ? piece(this.pick(WORDS)) : this.pick(WORDS);
    return Array.from({ length: this.pick([1, 1, 1, 2, 2, 3]) }, word).join(' ');
  }

  /** Its offset is a whole number of pages. */
  query(): SearchQuery {
    const values: Record<string, string[]> = {
      vendor: VENDORS.map((vendor) => vendor ?? 'Nobody'),
      tag: TAGS,
      'option.Size': OPTIONS.Size,
      'option.Color': OPTIONS.Color,
      'attribute.Material': ATTRIBUTES.Material,
    };
    const filtered = Object.keys(values).filter(() => this.oneIn(6));
    const q = this.oneIn(3) ? undefined : this.words().trim() || undefined;
    const limit = this.pick([1, 5, 24, 200]);
    return {
      q,
      categoryIds: this.oneIn(4) ? this.some(this.categoryIds(), 1, 2) : undefined,
      filters: Object.fromEntries(filtered.map((name) => [name, this.some(values[name]!, 1, 3)])),
      minPrice: this.oneIn(6) ? this.below(15) * 10_000 : undefined,
      maxPrice: this.oneIn(6) ? (15 + this.below(15)) * 10_000 : undefined,
      inStock: this.oneIn(5) ? !this.oneIn(4) : undefined,
      onSale: this.oneIn(6) ? !this.oneIn(4) : undefined,
      sort: q && this.oneIn(2) ? 'relevance' : this.pick(['newest', 'name', 'price', '-price']),
      offset: this.pick([0, 0, 0, 1, 2]) * limit,
      limit,
      facets: this.oneIn(3) ? 'all' : this.some(FACETS.split(' '), 0, 5),
      facetLimit: this.pick([1, 3, 100]),
    };
  }

  listRequest(): ListRequest {
    return {
      q: this.oneIn(2) ? this.words() : undefined,
      categoryId: this.oneIn(2) ? 1 + this.below(this.categoryCount + 1) : undefined,
      sort: this.pick(['id', 'newest', 'name', 'price', '-price']),
      count: this.pick([1, 3, 25]),
    };
  }

  private categoryIds(): number[] {
    return Array.from({ length: this.categoryCount }, (_, at) => at + 1);
  }
}
