import { truncate } from '../../../catalog/products/fold.js';
import type { Product } from '../../../catalog/products/product.schemas.js';
import { slugify } from '../../../catalog/products/slug.js';
import { quote, type Findings } from '../findings.js';
import { pace } from '../pace.js';
import { fingerprint, optionsKey, type FileProduct, type FileVariant } from './file-product.js';

/** A product of the file, with the stored one that it updates. */
export interface Match {
  product: FileProduct;
  slug: string;
  current?: Product;
}

type Owners = Map<string, { slug: string }>;
export type FindOwners = (skus: string[]) => Promise<Owners>;
export type Claims = Map<string, { product: FileProduct; variant: FileVariant }>;

/** For each SKU in the file, the row that gets it if it is new: the first by slug and options. */
export async function claimSkus(products: FileProduct[]): Promise<Claims> {
  const claims: Claims = new Map();
  const rank = (product: FileProduct, variant: FileVariant): string =>
    `${product.slug} ${optionsKey(variant)}`;
  for (const product of products) {
    for (const variant of product.variants) {
      const rival = claims.get(variant.sku);
      const wins = !rival || rank(product, variant) < rank(rival.product, rival.variant);
      if (variant.sku && wins) claims.set(variant.sku, { product, variant });
    }
    await pace();
  }
  return claims;
}

/**
 * Settles the SKU of each variant. None is ever taken from the variant that has it, since its
 * stock and its orders go by it. A row whose SKU is blank or taken gets a derived one.
 */
export async function settleSkus(
  matches: Match[],
  claims: Claims,
  findOwners: FindOwners,
  findings: Findings,
): Promise<Map<FileVariant, string>> {
  const given = matches.flatMap(({ product }) => product.variants.map(({ sku }) => sku));
  const owners = await findOwners(given.filter(Boolean));
  const settled = new Map<FileVariant, string>();
  let pending: { slug: string; variant: FileVariant }[] = [];
  for (const match of matches) {
    for (const variant of settleKnown(match, claims, owners, settled))
      pending.push({ slug: match.slug, variant });
    await pace();
  }

  // A derived SKU can be taken too, as by a product whose slug was changed after its import.
  for (let attempt = 0; pending.length > 0; attempt++) {
    const skus = pending.map(({ slug, variant }) => derivedSku(slug, variant, attempt));
    const taken = await findOwners(skus);
    pending = pending.filter(({ variant }, index) => {
      const sku = skus[index]!;
      if (!taken.has(sku) && !claims.has(sku)) settled.set(variant, sku);
      return !settled.has(variant);
    });
  }

  for (const [{ line, sku: wanted }, sku] of settled) {
    if (sku === wanted) continue;
    findings.warn(
      line,
      `${whyNotKept(wanted, claims, owners)}. This variant gets ${JSON.stringify(sku)}.`,
    );
  }
  return settled;
}

function whyNotKept(sku: string, claims: Claims, owners: Owners): string {
  if (!sku) return 'The SKU is blank';
  const owner = owners.get(sku);
  const holder = owner
    ? `a variant of ${quote(owner.slug)}`
    : `line ${claims.get(sku)!.variant.line}`;
  return `The SKU ${quote(sku)} is repeated: ${holder} has it`;
}

/** Settles the rows that keep their SKU or are a stored variant, and returns the rest. */
function settleKnown(
  { product, slug, current }: Match,
  claims: Claims,
  owners: Owners,
  settled: Map<FileVariant, string>,
): FileVariant[] {
  const free = new Map(current?.variants.map((variant) => [variant.sku, optionsKey(variant)]));
  const open = (): FileVariant[] => product.variants.filter((variant) => !settled.has(variant));
  /** Gives each open row the stored variant that `find` names, if that is still free. */
  const offer = (find: (variant: FileVariant) => string | undefined): void => {
    if (free.size === 0) return;
    for (const variant of open()) {
      const sku = find(variant);
      if (sku !== undefined && free.delete(sku)) settled.set(variant, sku);
    }
  };

  // From the surest match to the least sure.
  offer((variant) => (free.get(variant.sku) === optionsKey(variant) ? variant.sku : undefined));
  offer((variant) => variant.sku);
  for (const variant of open()) {
    const { sku } = variant;
    if (!owners.has(sku) && claims.get(sku)?.variant === variant) settled.set(variant, sku);
  }
  offer((variant) => derivedSku(slug, variant, 0));
  const byOptions = new Map([...free].map(([sku, options]) => [options, sku]));
  offer((variant) => byOptions.get(optionsKey(variant)));
  return open();
}

/** Such as `linen-shirt-blue-m-3fa9c1d2`. It depends on the variant, and not on its row. */
function derivedSku(slug: string, variant: FileVariant, attempt: number): string {
  const key = optionsKey(variant);
  const values = Object.values(variant.options ?? {})
    .sort()
    .join(' ');
  const stem = (variant.sku || slug) + (values && `-${slugify(values)}`);
  return `${truncate(stem, 240)}-${fingerprint(slug, key, variant.sku, attempt)}`;
}
