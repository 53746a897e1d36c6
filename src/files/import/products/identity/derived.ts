import { createHash } from 'node:crypto';
import { truncate } from '../../../../catalog/products/fold.js';
import { slugify } from '../../../../catalog/products/slug.js';
import { optionsKey, type FileVariant } from '../file-product.js';

// Slugs and SKUs for rows that bring none of their own. They end up in links and on labels, and a
// later import finds its rows by them, so no version may derive others.

/** For a product whose name gives a slug that is another's. */
export function suffixedSlug(name: string, distinction = ''): string {
  return `${slugify(name)}-${fingerprint(distinction, name)}`;
}

/** Such as `linen-shirt-blue-m-3fa9c1d2`. It depends on the variant, and not on its row. */
export function derivedSku(slug: string, variant: FileVariant, attempt = 0): string {
  const values = Object.values(variant.options ?? {})
    .sort()
    .join(' ');
  const stem = (variant.sku || slug) + (values && `-${slugify(values)}`);
  return `${truncate(stem, 240)}-${fingerprint(slug, optionsKey(variant), variant.sku, attempt)}`;
}

export const looksDerived = (sku: string): boolean => /-[0-9a-f]{8}$/.test(sku);

function fingerprint(...values: (string | number)[]): string {
  return createHash('sha256').update(values.join('\n')).digest('hex').slice(0, 8);
}
