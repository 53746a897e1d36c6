import { z } from 'zod';
import { MAX_LIST_LENGTH } from '../../../../catalog/products/product.schemas.js';
import { YES_OR_NO } from '../../../reading/row.js';
import type { FileProduct } from '../file-product.js';
import * as cells from './cells.js';
import type { VariantRow } from './row-variant.js';

// The cells of a product, in our own columns or Shopify's, that take more than one call to read.

type Visibility = Pick<FileProduct, 'published' | 'listed'>;

/** Shopify's four, and the words that other shops use for them. */
const STATUSES: Record<string, Visibility> = {
  active: { published: true, listed: true },
  unlisted: { published: true, listed: false },
  draft: { published: false },
  archived: { published: false },
  published: { published: true },
  publish: { published: true },
  enabled: { published: true },
  inactive: { published: false },
  disabled: { published: false },
  private: { published: false },
};
const TAXONOMY_ID = /^(gid:\/\/\S+|[a-z]{2}(-\d+)+|\d+)$/;
/** A URL may hold a comma or a space, so those separate only where another URL begins. */
const BETWEEN_URLS = /\||[,; ] ?(?=https?:\/\/)/i;
const position = z.int();
const exactUrls = z.array(z.string()).max(MAX_LIST_LENGTH);
const exactAlts = z.union([z.array(z.string().nullable()), z.string()]);
const exactPaths = z.array(z.array(z.string()).min(1)).max(MAX_LIST_LENGTH);

/** A product is published only if neither its status nor its `published` says otherwise. */
export function visibilityOf(
  published: boolean | undefined,
  statusRow: VariantRow | undefined,
  listedRow: VariantRow | undefined,
): Visibility {
  const status = statusRow && wordIn(statusRow, 'status', STATUSES);
  return {
    published: status?.published === false ? false : (published ?? status?.published),
    listed: (listedRow && wordIn(listedRow, 'listed', YES_OR_NO)) ?? status?.listed,
  };
}

/** In Shopify's file an unknown word is an error. In ours, the column may be another program's. */
function wordIn<T>(
  row: VariantRow,
  field: 'status' | 'listed',
  words: Record<string, T>,
): T | undefined {
  const word = row.keyword(field);
  if (!word || Object.hasOwn(words, word) || row.has('tracker')) return row.choice(field, words);
  return row.warn(field, `is not one of ${Object.keys(words).join(', ')}, and is ignored`);
}

export function imagesOf(rows: VariantRow[]): FileProduct['images'] {
  const ordered = rows
    .filter((row) => row.raw('images'))
    .map((row) => ({ row, place: row.integer('imagePosition', position) ?? Number.MAX_VALUE }))
    .sort((a, b) => a.place - b.place);
  const seen = new Set<string>();
  return ordered.flatMap(({ row }) => {
    // Already too many, which is reported with the product's other limits.
    if (seen.size > MAX_LIST_LENGTH) return [];
    const listed = row.exact('images', exactUrls) ?? cells.listIn(row, 'images', BETWEEN_URLS);
    const alts = row.exact('imageAlt', exactAlts) ?? (row.text('imageAlt') || null);
    const images = listed.flatMap((url, at) =>
      seen.has(url) ? [] : cells.imageIn(row, 'images', url, Array.isArray(alts) ? alts[at] : alts),
    );
    for (const url of listed) seen.add(url);
    return images;
  });
}

/** Shopify's Type stands in for a category that is blank, or that is not a path. */
export function categoriesOf(row: VariantRow, typed: VariantRow): string[][] {
  const exact = row.exact('categories', exactPaths);
  if (exact) return cells.checkedPaths(row, 'categories', exact);
  const cell = row.text('categories');
  const isId = TAXONOMY_ID.test(cell) && row.has('type');
  if (isId) row.warn('categories', 'is a taxonomy id and not a path, so the type is used');
  if (isId || !cell || (cell === 'Uncategorized' && row.has('type'))) {
    const paths = [typed.text('type')].filter(Boolean);
    return cells.checkedPaths(typed, 'type', paths.map(cells.namesOnPath));
  }
  const paths = cells.listIn(row, 'categories', '|');
  return cells.checkedPaths(row, 'categories', paths.map(cells.namesOnPath));
}
