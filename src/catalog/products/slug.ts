import { fold, truncate } from './fold.js';

/** Leaves room for a number within the 255 characters of a slug. */
const MAX_STEM_LENGTH = 240;

/** `Café Crème 2` becomes `cafe-creme-2`. Letters of any script stay. */
export function slugify(name: string): string {
  const words = fold(name)
    .replace(/['’]/g, '')
    .match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu);
  return words ? truncate(words.join('-'), MAX_STEM_LENGTH) : 'product';
}

/** The slug of the nth product with one name: `mug`, `mug-2`, `mug-3`. */
export function numberedSlug(slug: string, n: number): string {
  return n === 1 ? slug : `${truncate(slug, MAX_STEM_LENGTH)}-${n}`;
}

/** Direct SQL may have stored none. */
export function slugOf(id: number, stored: string | null): string {
  return stored ?? `product-${id}`;
}
