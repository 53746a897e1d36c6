/** Prices go in as the database has them, in ten-thousandths, and come out as the API shows them. */

export interface IndexedVariant {
  sku: string;
  price: number;
  compareAtPrice: number | null;
  options: Record<string, string>;
  inStock: boolean;
}

export interface IndexedProduct {
  id: number;
  slug: string;
  name: string;
  vendor: string | null;
  image: string | null;
  currency: string;
  published: boolean;
  listed: boolean;
  tags: string[];
  categoryIds: number[];
  attributes: Record<string, string[]>;
  variants: IndexedVariant[];
}

export interface IndexedCategory {
  id: number;
  parentId: number | null;
  name: string;
  visible: boolean;
}

export type SearchSort = 'relevance' | 'newest' | 'name' | 'price' | '-price';

export interface SearchQuery {
  q?: string;
  /** Any of these. One that is hidden or unknown has no products. */
  categoryIds?: number[];
  /** By `vendor`, `tag`, `option.NAME` or `attribute.NAME`: any of these exact values. */
  filters?: Record<string, string[]>;
  minPrice?: number;
  maxPrice?: number;
  inStock?: boolean;
  /** A sale is running, or the price is below `compareAtPrice`. */
  onSale?: boolean;
  sort: SearchSort;
  offset: number;
  limit: number;
  /** `category`, `vendor`, `tag`, `price`, `option.NAME` or `attribute.NAME`. */
  facets?: string[] | 'all';
  facetLimit?: number;
}

export interface Card {
  id: number;
  slug: string;
  name: string;
  vendor: string | null;
  image: string | null;
  currency: string;
  /** What a buyer pays now. Null if direct SQL has left the product without variants. */
  minPrice: string | null;
  maxPrice: string | null;
  /** That of the cheapest variant. During a sale it is at least the regular price. */
  compareAtPrice: string | null;
  inStock: boolean;
}

export interface FacetValue {
  /** For a category, its id. */
  value: string | number;
  count: number;
  /** Only for a category. */
  name?: string;
}

export interface PriceRange {
  min: string | null;
  max: string | null;
}

export type Facets = Record<string, FacetValue[] | PriceRange>;

export interface SearchResult {
  total: number;
  items: Card[];
  facets: Facets;
  correctedQuery?: string;
}

/** Where a product stands in a list: what a cursor of `/products` holds. */
export interface ListPlace {
  key?: number | string;
  id: number;
}

/** A public page of `/products`. Its prices are the regular ones, and its words are never corrected. */
export interface ListRequest {
  q?: string;
  categoryId?: number;
  sort: 'id' | 'newest' | 'name' | 'price' | '-price';
  after?: ListPlace;
  count: number;
}
