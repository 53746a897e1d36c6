import type { IndexedProduct } from '../../src/search/index/index.js';
import { categoryNameOf, lineageOf, productOf } from './catalog.js';
import type { Request } from './workloads.js';

/** A running server that has the catalog. */
export interface Engine {
  url: string;
  /** If the load is to be spread over several processes. */
  urls?: string[];
  pid: number;
  /** A GET, or a POST of the body. */
  httpOf(request: Request): { path: string; body?: unknown };
  /** How many products an answer says there are. */
  totalOf(answer: unknown): number;
  /** Resolves when the write is answered. */
  create(product: IndexedProduct): Promise<unknown>;
}

const BATCH = 5000;

export function* inBatches(size: number): Generator<IndexedProduct[]> {
  for (let first = 1; first <= size; first += BATCH) {
    yield Array.from({ length: BATCH }, (_, at) => productOf(first + at));
  }
}

export const SEARCHED = 'name vendor tags skus color size material style categoryNames'.split(' ');
/** In the order of `FACETS`. */
export const FACET_FIELDS = ['categories', 'vendor', 'color', 'size', 'material'];
export const CARD_FIELDS =
  'id slug name vendor image currency minPrice maxPrice compareAtPrice inStock'.split(' ');

/** A product for a search server. Its variants are merged, which is the form that is quickest there. */
export function documentOf(product: IndexedProduct): object {
  const { id, slug, name, vendor, image, currency, tags, categoryIds, variants } = product;
  const prices = variants.map(({ price }) => price / 10_000);
  const valuesOf = (option: string): string[] => [
    ...new Set(variants.flatMap(({ options }) => options[option] ?? [])),
  ];
  return {
    ...{ id, slug, name, vendor, image, currency, tags },
    skus: variants.map(({ sku }) => sku),
    color: valuesOf('Color'),
    size: valuesOf('Size'),
    material: product.attributes.Material,
    style: product.attributes.Style,
    categories: [...new Set(categoryIds.flatMap(lineageOf))].map(String),
    categoryNames: [...new Set(categoryIds.flatMap(lineageOf))].map(categoryNameOf),
    minPrice: Math.min(...prices),
    maxPrice: Math.max(...prices),
    compareAtPrice: variants[0]!.compareAtPrice && variants[0]!.compareAtPrice / 10_000,
    inStock: variants.some(({ inStock }) => inStock),
  };
}
