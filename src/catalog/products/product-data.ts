import { isDeepStrictEqual } from 'node:util';
import { Problem } from '../../platform/problem.js';
import { parsePrice, priceRule } from './money.js';
import type { NewProduct, Product, ProductData } from './product.schemas.js';

/** Fills in the defaults, and checks what no field can alone: prices against the currency. */
export function toProductData(input: NewProduct & { slug: string; currency: string }): ProductData {
  const { currency } = input;
  const priceAt = (field: string, text: string): string => {
    const price = parsePrice(text, currency);
    if (price === undefined) throw Problem.invalid(field, priceRule(currency));
    return price;
  };
  const skus = new Set<string>();
  const variants = input.variants.map((variant, index) => {
    const { sku, price, compareAtPrice: before } = variant;
    if (skus.has(sku)) throw Problem.invalid(`variants.${index}.sku`, 'is given twice');
    skus.add(sku);
    return {
      ...variant,
      price: priceAt(`variants.${index}.price`, price),
      compareAtPrice: before === null ? null : priceAt(`variants.${index}.compareAtPrice`, before),
    };
  });
  return {
    slug: input.slug,
    name: input.name,
    description: input.description ?? '',
    vendor: input.vendor ?? null,
    tags: [...new Set(input.tags)],
    categoryIds: [...new Set(input.categoryIds)],
    published: input.published ?? true,
    currency,
    images: input.images ?? [],
    variants,
  };
}

export function isUnchanged(current: Product, data: ProductData): boolean {
  return isDeepStrictEqual(current, { ...current, ...data });
}
