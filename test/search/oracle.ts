import { fold, truncate } from '../../src/catalog/products/fold.js';
import { fromStoredPrice } from '../../src/catalog/products/money.js';
import {
  DEFAULT_FACET_LIMIT,
  type Card,
  type Facets,
  type IndexedCategory,
  type IndexedProduct,
  type IndexedVariant,
  type ListPlace,
  type ListRequest,
  type SearchQuery,
  type SearchResult,
} from '../../src/search/index/index.js';
import { PENALTY } from '../../src/search/index/text/match.js';
import { termsOf, wordsOf } from '../../src/search/index/text/words.js';
import { matchWord, tally } from './oracle-words.js';

const nameKey = ({ name }: IndexedProduct) => truncate(fold(name), 255);
const lowest = (prices: number[]) => (prices.length > 0 ? Math.min(...prices) : 0);

function comparePlaces(sort: string, a: ListPlace, b: ListPlace): number {
  const byKey =
    typeof a.key === 'string'
      ? Buffer.compare(Buffer.from(a.key), Buffer.from(b.key as string))
      : Number(a.key ?? 0) - Number(b.key ?? 0);
  return (byKey || a.id - b.id) * (sort === 'newest' || sort === '-price' ? -1 : 1);
}

/**
 * What `SearchIndex` must answer, found by reading every product for every question. It shares only
 * the division of text into terms and words, which has tests of its own.
 */
export class Oracle {
  readonly products = new Map<number, IndexedProduct>();
  categories: IndexedCategory[] = [];
  private salePrices: ReadonlyMap<string, number> = new Map();
  private withheld: ReadonlySet<string> = new Set();

  put(product: IndexedProduct): void {
    this.products.set(product.id, structuredClone(product));
  }

  remove(id: number): void {
    this.products.delete(id);
  }

  setCategories(rows: IndexedCategory[]): void {
    this.categories = structuredClone(rows);
  }

  setInStock(sku: string, inStock: boolean): void {
    for (const { variants } of this.products.values()) {
      for (const variant of variants) if (variant.sku === sku) variant.inStock = inStock;
    }
  }

  setSalePrices(prices: ReadonlyMap<string, number>): void {
    this.salePrices = new Map(prices);
  }

  setWithheld(skus: ReadonlySet<string>): void {
    this.withheld = new Set(skus);
  }

  list(request: ListRequest): ListPlace[] | null {
    const { categoryId, sort, after } = request;
    if (categoryId !== undefined && this.lineage(categoryId).length === 0) return null;
    const words = fold(request.q ?? '').match(/\S+/g) ?? [];
    return [...this.products.values()]
      .filter((product) => {
        const { vendor, tags, variants, published, listed, categoryIds } = product;
        const keywords = fold([vendor ?? '', ...tags, ...variants.map((v) => v.sku)].join(' '));
        return (
          published &&
          listed &&
          (!categoryId || categoryIds.some((id) => this.lineage(id).includes(categoryId))) &&
          words.every((word) => nameKey(product).includes(word) || keywords.includes(word))
        );
      })
      .map((product) => this.placeOf(product, sort, ({ price }) => price))
      .filter((place) => !after || comparePlaces(sort, place, after) > 0)
      .sort((a, b) => comparePlaces(sort, a, b))
      .slice(0, request.count);
  }

  search(query: SearchQuery): SearchResult {
    const { penalties, correctedQuery } = this.match(query.q ?? '');
    const matching = [...penalties.keys()].sort((a, b) => a.id - b.id);
    const found = matching.filter((product) => this.passes(product, query));
    const places = found.map((product) =>
      query.sort === 'relevance'
        ? { key: penalties.get(product), id: product.id }
        : this.placeOf(product, query.sort, (variant) => this.priceOf(variant)),
    );
    places.sort((a, b) => comparePlaces(query.sort, a, b));
    return {
      total: found.length,
      items: places.slice(query.offset, query.offset + query.limit).map(({ id }) => this.card(id)),
      facets: this.facets(matching, query),
      ...(correctedQuery !== undefined && { correctedQuery }),
    };
  }

  /** The category and those above it; nothing if the public does not see it. */
  private lineage(id: number | null): number[] {
    const ids: number[] = [];
    while (id !== null) {
      const row = this.category(id);
      if (!row?.visible || ids.includes(id)) return [];
      ids.push(id);
      id = row.parentId;
    }
    return ids;
  }

  private category(id: number) {
    return this.categories.find((row) => row.id === id);
  }

  private placeOf(product: IndexedProduct, sort: string, priceOf: (v: IndexedVariant) => number) {
    const { id, variants } = product;
    if (sort === 'name') return { key: nameKey(product), id };
    return sort.endsWith('price') ? { key: lowest(variants.map(priceOf)), id } : { id };
  }

  private priceOf({ sku, price }: IndexedVariant): number {
    return this.salePrices.get(sku) ?? price;
  }

  private isInStock({ sku, inStock }: IndexedVariant): boolean {
    return inStock && !this.withheld.has(sku);
  }

  private termsOf({ name, vendor, tags, attributes, variants, categoryIds }: IndexedProduct) {
    const labels = [
      vendor ?? '',
      ...tags,
      ...Object.values(attributes).flat(),
      ...variants.flatMap(({ options }) => Object.values(options)),
      ...categoryIds.flatMap((id) => this.lineage(id)).map((id) => this.category(id)!.name),
    ];
    const words = [
      ...termsOf(name).map((term) => ({ term, field: 0 })),
      ...labels.flatMap(termsOf).map((term) => ({ term, field: PENALTY.outsideName })),
    ];
    return { words, skus: termsOf(variants.map(({ sku }) => sku).join(' ')) };
  }

  private match(q: string) {
    const shown = [...this.products.values()].filter((each) => each.published && each.listed);
    const words = wordsOf(q);
    const terms = words.length > 0 ? shown.map((product) => this.termsOf(product)) : [];
    const sums = shown.map(() => 0);
    const meant = new Map<string, string>();
    for (const word of words) {
      const found = matchWord(word, terms);
      if (!found) return { penalties: new Map<IndexedProduct, number>() };
      if (found.meant) meant.set(word.typed, found.meant);
      found.penalties.forEach((penalty, at) => (sums[at]! += penalty));
    }
    const pairs = shown.map((product, at) => [product, sums[at]!] as const);
    return {
      penalties: new Map(pairs.filter(([, sum]) => sum < Infinity)),
      correctedQuery: meant.size ? q.replace(/\S+/g, (each) => meant.get(each) ?? each) : undefined,
    };
  }

  /** The variants that meet every condition on variants. Undefined if there is no such condition. */
  private passingVariants({ variants }: IndexedProduct, query: SearchQuery) {
    const { minPrice, maxPrice, inStock, onSale } = query;
    const options = Object.entries(query.filters ?? {}).filter(([f]) => f.startsWith('option.'));
    if ((minPrice ?? maxPrice ?? inStock ?? onSale ?? options[0]) === undefined) return undefined;
    return variants.filter((variant) => {
      const price = this.priceOf(variant);
      const isOnSale = this.salePrices.has(variant.sku) || (variant.compareAtPrice ?? 0) > price;
      return (
        price >= (minPrice ?? price) &&
        price <= (maxPrice ?? price) &&
        (inStock === undefined || inStock === this.isInStock(variant)) &&
        (onSale === undefined || onSale === isOnSale) &&
        options.every(([facet, values]) => values.includes(variant.options[facet.slice(7)]!))
      );
    });
  }

  private valuesOf(product: IndexedProduct, facet: string, query: SearchQuery) {
    const name = facet.slice(facet.indexOf('.') + 1);
    if (facet === 'category') return product.categoryIds.flatMap((id) => this.lineage(id));
    if (facet === 'vendor') return product.vendor ? [product.vendor] : [];
    if (facet === 'tag') return product.tags;
    if (facet.startsWith('attribute.')) return product.attributes[name] ?? [];
    const variants = this.passingVariants(product, query) ?? product.variants;
    return variants.flatMap(({ options }) => options[name] ?? []);
  }

  private passes(product: IndexedProduct, query: SearchQuery): boolean {
    const filters = Object.entries<unknown[] | undefined>({
      ...query.filters,
      category: query.categoryIds,
    });
    return (
      this.passingVariants(product, query)?.length !== 0 &&
      filters.every(
        ([facet, wanted]) =>
          !wanted || this.valuesOf(product, facet, query).some((value) => wanted.includes(value)),
      )
    );
  }

  private facets(matching: IndexedProduct[], query: SearchQuery): Facets {
    const always = ['category', 'vendor', 'tag', 'price', ...Object.keys(query.filters ?? {})];
    const everyName = matching.flatMap(({ attributes, variants }) => [
      ...Object.keys(attributes).map((name) => `attribute.${name}`),
      ...variants.flatMap(({ options }) => Object.keys(options).map((name) => `option.${name}`)),
    ]);
    const names = query.facets === 'all' ? [...always, ...everyName] : (query.facets ?? []);
    const facets: Facets = {};
    for (const facet of new Set(names)) {
      const others = { ...query, filters: { ...query.filters } };
      delete others.filters[facet];
      if (facet === 'category') delete others.categoryIds;
      if (facet === 'price') others.minPrice = others.maxPrice = undefined;
      const products = matching.filter((product) => this.passes(product, others));
      if (facet === 'price') {
        facets.price = this.priceRange(products, others);
        continue;
      }
      const counts = tally<string | number>(products.map((p) => this.valuesOf(p, facet, others)));
      if (query.facets === 'all' && counts.length === 0 && !always.includes(facet)) continue;
      const chosen: unknown[] =
        (facet === 'category' ? query.categoryIds : query.filters?.[facet]) ?? [];
      const isShown = ({ value }: { value: string | number }, at: number) =>
        at < (query.facetLimit ?? DEFAULT_FACET_LIMIT) ||
        chosen.includes(value) ||
        (facet === 'category' && chosen.includes(this.category(value as number)!.parentId));
      facets[facet] = counts.filter(isShown).map((each) => ({
        ...each,
        ...(facet === 'category' && { name: this.category(each.value as number)!.name }),
      }));
    }
    return facets;
  }

  private priceRange(products: IndexedProduct[], query: SearchQuery) {
    const offers = products.flatMap((product) =>
      (this.passingVariants(product, query) ?? product.variants).map((variant) => ({
        price: this.priceOf(variant),
        currency: product.currency,
      })),
    );
    const first = (sign: number) => {
      const [offer] = offers.toSorted((a, b) => sign * (a.price - b.price));
      return offer ? fromStoredPrice(offer.price, offer.currency) : null;
    };
    return { min: first(1), max: first(-1) };
  }

  private card(id: number): Card {
    const { slug, name, vendor, image, currency, variants } = this.products.get(id)!;
    const shown = (price?: number | null) =>
      typeof price === 'number' ? fromStoredPrice(price, currency) : null;
    const sorted = variants.toSorted((a, b) => this.priceOf(a) - this.priceOf(b));
    const [cheapest] = sorted;
    const isReduced = cheapest && this.priceOf(cheapest) < cheapest.price;
    return {
      id,
      slug,
      name,
      vendor: vendor || null,
      image,
      currency,
      minPrice: shown(cheapest && this.priceOf(cheapest)),
      maxPrice: shown(cheapest && this.priceOf(sorted.at(-1)!)),
      compareAtPrice: shown(
        isReduced
          ? Math.max(cheapest.price, cheapest.compareAtPrice ?? 0)
          : cheapest?.compareAtPrice,
      ),
      inStock: variants.some((variant) => this.isInStock(variant)),
    };
  }
}
