import { parsePrice, priceRule } from '../../../catalog/products/money.js';
import { productExtras, variantExtras } from '../../../catalog/products/product-data.js';
import { MAX_LIST_LENGTH, MAX_VARIANTS } from '../../../catalog/products/product.schemas.js';
import type { ProductData, Variant } from '../../../catalog/products/product.schemas.js';
import type { Entry } from '../categories/entries.js';
import { quote, type Findings } from '../findings.js';
import { optionsKey, type FileVariant } from './file-product.js';
import type { Match } from './skus.js';

export interface MergeContext {
  findings: Findings;
  currency: string;
  categoryIds: Map<Entry, number>;
  skus: Map<FileVariant, string>;
  /** Filled with what each SKU starts with, should it be new. */
  quantities: Map<string, number>;
}

/** The first that is given. Unlike with `??`, null counts: it is a cell that was left blank. */
const given = <T>(inFile: T | undefined, otherwise: T): T =>
  inFile === undefined ? otherwise : inFile;

/** Lays a product of the file over the stored one. What the file lacks stays. */
export function mergeProduct(match: Match, context: MergeContext): ProductData {
  const { product, slug, current } = match;
  const { images } = product;
  const currency = product.currency ?? current?.currency ?? context.currency;
  const categoryIds = [
    ...new Set(product.categories.map((entry) => context.categoryIds.get(entry)!)),
  ];
  const data = {
    slug,
    name: product.name,
    description: product.description ?? current?.description ?? '',
    vendor: given(product.vendor, current?.vendor ?? null),
    tags: product.tags ?? current?.tags ?? [],
    categoryIds: categoryIds.length > 0 ? categoryIds : (current?.categoryIds ?? []),
    published: product.published ?? current?.published ?? true,
    currency,
    images: images.length > 0 ? withStoredAlts(images, current?.images) : (current?.images ?? []),
    variants: mergeVariants(match, currency, context),
    ...productExtras(current),
  };
  const limits: [noun: string, list: unknown[], max: number][] = [
    ['variants', data.variants, MAX_VARIANTS],
    ['images', data.images, MAX_LIST_LENGTH],
    ['categories', data.categoryIds, MAX_LIST_LENGTH],
  ];
  for (const [noun, { length }, max] of limits) {
    if (length <= max) continue;
    context.findings.error(product.line, `${quote(slug)} would have more than ${max} ${noun}.`);
  }
  return data;
}

/** WooCommerce exports no alt texts, and those added since should not be lost. */
function withStoredAlts(
  images: ProductData['images'],
  stored: ProductData['images'] = [],
): ProductData['images'] {
  const alts = new Map(stored.map(({ url, alt }) => [url, alt]));
  return images.map(({ url, alt }) => ({ url, alt: alt ?? alts.get(url) ?? null }));
}

function mergeVariants(
  { product, current }: Match,
  currency: string,
  context: MergeContext,
): Variant[] {
  const all = new Map(current?.variants.map((variant) => [variant.sku, variant]));
  const listed = product.variants.map((variant) => {
    const sku = context.skus.get(variant)!;
    const merged = mergeVariant(variant, sku, all.get(sku), currency, context);
    all.set(sku, merged);
    return merged;
  });
  if (listed.length === all.size) return listed;

  const inFile = new Set(listed);
  const options = new Set(listed.map(optionsKey));
  for (const kept of all.values()) {
    if (inFile.has(kept)) continue;
    const subject = `The variant ${quote(kept.sku)}, which the file lacks,`;
    if (currency !== current?.currency) {
      context.findings.error(product.line, `${subject} would have no price in ${currency}.`);
    } else if (options.has(optionsKey(kept))) {
      context.findings.warn(product.line, `${subject} stays beside one with the same options.`);
    }
  }
  // A file with only some of the variants does not change their order.
  return [...all.values()];
}

function mergeVariant(
  variant: FileVariant,
  sku: string,
  stored: Variant | undefined,
  currency: string,
  { findings, quantities }: MergeContext,
): Variant {
  const { line, quantity } = variant;
  const exact = (price: string): string => {
    const amount = parsePrice(price, currency);
    if (!amount) findings.error(line, `The price ${price} ${priceRule(currency)}.`);
    return amount ?? price;
  };
  const inventoryPolicy =
    variant.inventoryPolicy ??
    stored?.inventoryPolicy ??
    (quantity === undefined ? 'untracked' : 'deny');
  if (quantity && !stored) {
    if (quantity > 0 || inventoryPolicy === 'continue') quantities.set(sku, quantity);
    else
      findings.warn(
        line,
        `The negative quantity ${quantity} becomes 0: the policy is ${inventoryPolicy}.`,
      );
  }
  const before = given(variant.compareAtPrice, stored?.compareAtPrice ?? null);
  return {
    sku,
    price: exact(variant.price),
    compareAtPrice: before && exact(before),
    barcode: given(variant.barcode, stored?.barcode ?? null),
    image: given(variant.image, stored?.image ?? null),
    options: variant.options ?? stored?.options ?? {},
    inventoryPolicy,
    ...variantExtras(stored),
  };
}
