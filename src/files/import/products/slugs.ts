import { fold } from '../../../catalog/products/fold.js';
import type { Product } from '../../../catalog/products/product.schemas.js';
import { slugify } from '../../../catalog/products/slug.js';
import { quote, type Findings } from '../findings.js';
import { pace } from '../pace.js';
import { batchesOf, fingerprint, type FileProduct } from './file-product.js';
import type { Claims, FindOwners } from './skus.js';

// For files with no slugs, such as WooCommerce's.

const ownSlug = ({ name, identity = '' }: FileProduct): string =>
  `${slugify(name)}-${fingerprint(identity, name)}`;

/** Where names collide, all get a suffix of their own, so that the order of rows decides nothing. */
export async function deriveSlugs(products: FileProduct[], findings: Findings): Promise<void> {
  const uses = new Map<string, number>();
  for (const product of products) {
    product.slug ||= slugify(product.name);
    uses.set(product.slug, (uses.get(product.slug) ?? 0) + 1);
    await pace();
  }
  const lines = new Map<string, number>();
  for (const product of products) {
    const { slug, identity, name, line } = product;
    if (identity === undefined || !name || uses.get(slug) === 1) continue;
    product.slug = ownSlug(product);
    const twin = lines.get(product.slug);
    if (twin) findings.error(line, `Nothing tells this ${quote(name)} from that on line ${twin}.`);
    else
      findings.warn(
        line,
        `Several products would have the slug ${quote(slug)}, so it gets a suffix.`,
      );
    lines.set(product.slug, line);
    await pace();
  }
}

/** Reads from the stored catalog. */
export interface Lookups {
  findOwners: FindOwners;
  findProducts: (slugs: string[]) => Promise<Map<string, Product>>;
}

/**
 * The slug of the stored product that each one stands for. A derived slug changes with the name,
 * so a product that holds the same SKU comes before the one that has that slug.
 */
export async function matchSlugs(
  products: FileProduct[],
  claims: Claims,
  { findOwners, findProducts }: Lookups,
  findings: Findings,
): Promise<Map<FileProduct, string>> {
  const slugs = new Map<FileProduct, string>();
  const taken = new Set<string>();
  const take = (product: FileProduct, slug: string): boolean => {
    if (slugs.has(product) || taken.has(slug)) return false;
    slugs.set(product, slug);
    taken.add(slug);
    return true;
  };
  const unmatched = (): Iterable<FileProduct[]> =>
    batchesOf(products.filter((product) => !slugs.has(product)));
  for (const product of products) if (product.identity === undefined) take(product, product.slug);

  const renamed: [FileProduct, string][] = [];
  for (const batch of unmatched()) {
    const variants = batch.flatMap((product) => product.variants);
    const claimed = variants.filter((variant) => claims.get(variant.sku)?.variant === variant);
    for (const [sku, { slug }] of await findOwners(claimed.map(({ sku }) => sku))) {
      const { product } = claims.get(sku)!;
      if (slug === product.slug) take(product, slug);
      else if (slug) renamed.push([product, slug]);
    }
    await pace();
  }
  for (const [product, slug] of renamed) {
    if (!take(product, slug)) continue;
    findings.warn(product.line, `This is the product ${quote(slug)}, by its SKU.`);
  }

  for (const batch of unmatched()) {
    const stored = await findProducts(batch.map(({ slug }) => slug));
    for (const product of batch) {
      const { slug, line } = product;
      if (!isAnother(stored.get(slug), product) && take(product, slug)) continue;
      if (take(product, ownSlug(product))) continue;
      findings.error(line, `Another row is already the product ${quote(slug)}.`);
      slugs.set(product, slug);
    }
    await pace();
  }
  return slugs;
}

/** `Phone 9+` gives the slug of `Phone 9`, and must not overwrite it. */
function isAnother(stored: Product | undefined, { name, slug }: FileProduct): boolean {
  return !!stored && slugify(stored.name) === slug && fold(stored.name) !== fold(name);
}
