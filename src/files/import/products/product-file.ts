import type { Product } from '../../../catalog/products/product.schemas.js';
import { slugify } from '../../../catalog/products/slug.js';
import { quote, type Findings } from '../findings.js';
import { pace } from '../../pace.js';
import type { List, NewList } from '../packed-list.js';
import { hasOptions, optionsKey, type FileProduct } from './file-product.js';
import { looksDerived } from './identity/derived.js';
import { distinctVariants } from './repeated-rows.js';

type Naming = 'line' | 'kind' | 'slug' | 'name' | 'externalId' | 'distinction' | 'formerName';

/** What it takes to find a product of the file in the catalog. */
export interface ProductKey extends Pick<FileProduct, Naming | 'ifUnknown'> {
  index: number;
  /** Of each row. Blank where it has none. */
  skus: string[];
  variantIds: string[];
  hasUnits: boolean;
  /** Several rows, which nothing but their name puts together. */
  mayBeNamesakes?: boolean;
}

export function hasOtherId(product: Product, { externalId }: ProductKey): boolean {
  return Boolean(externalId && product.externalId && externalId !== product.externalId);
}

/** A file that was read, and what is known only from the whole of it. */
export interface ProductFile {
  products: List<FileProduct>;
  keys: List<ProductKey>;
  /** For each SKU that is on several rows, the line that gets it if it is new. */
  repeatedSkus: Map<string, number>;
  /** The file's SKUs that a derived one could collide with. */
  derivedLookingSkus: Set<string>;
  /** The slugs that several products give, or would make from their names. */
  sharedSlugs: Set<string>;
  hasIds: boolean;
  /** Some product has a name and no slug. */
  lacksSlugs: boolean;
}

export async function gatherProducts(
  source: Iterable<FileProduct>,
  newList: NewList,
  findings: Findings,
): Promise<ProductFile> {
  const [products, keys] = [newList<FileProduct>(), newList<ProductKey>()];
  const [skus, slugs] = [new Repeats(), new Repeats()];
  const [productIds, variantIds] = [new Map<string, number>(), new Map<string, number>()];
  const derivedLookingSkus = new Set<string>();
  let [hasIds, lacksSlugs] = [false, false];
  for (const product of source) {
    product.variants = distinctVariants(product.variants, findings);
    // A variant's row that comes twice is found later, when it is put with its product.
    if (product.kind !== 'variant') {
      slugs.add(slugOrName(product));
      checkUnique(product, productIds, findings);
      for (const variant of product.variants) {
        if (variant.sku) skus.add(variant.sku);
        if (looksDerived(variant.sku)) derivedLookingSkus.add(variant.sku);
        if (variant.externalId !== product.externalId) checkUnique(variant, variantIds, findings);
      }
    }
    const key = keyOf(product, products.length);
    hasIds ||= Boolean(key.externalId) || key.variantIds.length > 0;
    lacksSlugs ||= Boolean(key.name && !key.slug);
    keys.push(key);
    products.push(product);
    await pace();
  }
  const repeatedSkus = await firstClaims(products, skus.repeated);
  const sharedSlugs = slugs.repeated;
  return { products, keys, repeatedSkus, derivedLookingSkus, sharedSlugs, hasIds, lacksSlugs };
}

class Repeats {
  readonly repeated = new Set<string>();
  private readonly seen = new Set<string>();

  add(value: string): void {
    (this.seen.has(value) ? this.repeated : this.seen).add(value);
  }
}

const slugOrName = ({ slug, name = '' }: FileProduct): string => slug ?? slugify(name);

function checkUnique(
  { line, externalId }: Pick<FileProduct, 'line' | 'externalId'>,
  lines: Map<string, number>,
  findings: Findings,
): void {
  if (!externalId) return;
  const first = lines.get(externalId);
  if (first) findings.error(line, `The id ${quote(externalId)} is also on line ${first}.`);
  else lines.set(externalId, line);
}

function keyOf(product: FileProduct, index: number): ProductKey {
  const { line, kind, slug, name, externalId, distinction, formerName, variants } = product;
  return {
    index,
    line,
    kind,
    slug,
    name,
    externalId,
    distinction,
    formerName,
    ifUnknown: product.ifUnknown,
    skus: variants.map(({ sku }) => sku),
    variantIds: variants.flatMap((variant) => variant.externalId ?? []),
    hasUnits: variants.some(({ quantity = 0 }) => quantity > 0),
    mayBeNamesakes:
      (variants.length > 1 && !slug && !externalId && !variants.some(hasOptions)) || undefined,
  };
}

/** The first row by slug and options gets the SKU, so that the order of rows decides nothing. */
async function firstClaims(
  products: List<FileProduct>,
  skus: Set<string>,
): Promise<Map<string, number>> {
  const lines = new Map<string, number>();
  if (skus.size === 0) return lines;
  const ranks = new Map<string, string>();
  for (const product of products) {
    for (const variant of product.variants) {
      if (!skus.has(variant.sku)) continue;
      const rank = `${variant.notForSale ? 1 : 0} ${slugOrName(product)} ${optionsKey(variant)}`;
      const rival = ranks.get(variant.sku);
      if (rival !== undefined && rival <= rank) continue;
      ranks.set(variant.sku, rank);
      lines.set(variant.sku, variant.line);
    }
    await pace();
  }
  return lines;
}
