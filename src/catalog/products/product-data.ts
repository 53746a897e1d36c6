import { isDeepStrictEqual } from 'node:util';
import { Problem, type FieldError } from '../../platform/problem.js';
import { NO_SALES, type SalePeriod } from '../sale-prices/sale-period.js';
import { withSales } from '../sale-prices/with-sales.js';
import { parsePrice, priceRule } from './money.js';
import type {
  NewProduct,
  Product,
  ProductData,
  PublicProduct,
  Variant,
} from './product.schemas.js';

/**
 * Of a product and its variants together, as JSON. An edit keeps the metadata that it leaves out,
 * so without this a product could grow by a whole request with every edit.
 */
const MAX_METADATA_BYTES = 512 * 1024;

type VariantExtras = Pick<Variant, 'externalId' | 'weightGrams' | 'metadata'>;
type ProductExtras = Pick<Product, 'externalId' | 'listed' | 'attributes' | 'metadata'>;

/** The fields that version 0.1.0 lacks: those of `from`, or their defaults. */
export function productExtras(from: Partial<ProductExtras> = {}): ProductExtras {
  const { externalId = null, listed = true, attributes = {}, metadata = {} } = from;
  return { externalId, listed, attributes, metadata };
}

export function variantExtras(from: Partial<VariantExtras> = {}): VariantExtras {
  const { externalId = null, weightGrams = null, metadata = {} } = from;
  return { externalId, weightGrams, metadata };
}

/**
 * Fills in the defaults, and checks what no field can alone. A variant keeps the extras that it
 * leaves out from the one in `stored` with its SKU, so a client that knows none of them erases none.
 */
export function toProductData(
  input: NewProduct & { slug: string; currency: string },
  stored: Variant[] = [],
): ProductData {
  const { currency } = input;
  const errors: FieldError[] = [];
  const priceAt = (field: string, text: string): string => {
    const price = parsePrice(text, currency);
    if (price === undefined) errors.push({ field, message: priceRule(currency) });
    return price ?? text;
  };
  const storedBySku = new Map(stored.map((variant) => [variant.sku, variant]));
  const variants = input.variants.map((variant, index): Variant => {
    const { sku, price, compareAtPrice: before } = variant;
    return {
      ...variant,
      price: priceAt(`variants.${index}.price`, price),
      compareAtPrice: before === null ? null : priceAt(`variants.${index}.compareAtPrice`, before),
      ...variantExtras({ ...storedBySku.get(sku), ...variant }),
    };
  });
  const data = {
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
    ...productExtras(input),
  };
  errors.push(
    ...repeats(variants, 'sku'),
    ...repeats(variants, 'externalId'),
    ...excessMetadata(data),
  );
  if (errors.length > 0) throw Problem.invalidFields(errors);
  return data;
}

function repeats(variants: Variant[], field: 'sku' | 'externalId'): FieldError[] {
  const seen = new Set<string>();
  return variants.flatMap(({ [field]: value }, index) => {
    if (value === null) return [];
    if (seen.has(value)) return { field: `variants.${index}.${field}`, message: 'is given twice' };
    seen.add(value);
    return [];
  });
}

export function excessMetadata(data: ProductData): FieldError[] {
  const json = JSON.stringify([data, ...data.variants].map(({ metadata }) => metadata));
  if (Buffer.byteLength(json) <= MAX_METADATA_BYTES) return [];
  const message = `must be at most ${MAX_METADATA_BYTES / 1024} KB, with that of all variants`;
  return [{ field: 'metadata', message }];
}

export function changedFields(current: Product, data: ProductData): (keyof ProductData)[] {
  const fields = Object.keys(data) as (keyof ProductData)[];
  return fields.filter((field) => !isDeepStrictEqual(current[field], data[field]));
}

export function isUnchanged(current: Product, data: ProductData): boolean {
  return changedFields(current, data).length === 0;
}

/** A cache entry is made with no `period`, and gets its sale prices from `SalePrices.apply`. */
export function toPublic(product: Product, period: SalePeriod = NO_SALES): PublicProduct {
  // JSON leaves out what is undefined.
  const variants = withSales(product, period).variants.map((variant) => {
    return { ...variant, metadata: undefined };
  });
  return { ...product, variants, metadata: undefined };
}
