import { z } from 'zod';
import { id, MAX_NAME_LENGTH, name, text } from '../../platform/schemas.js';
import { inventoryPolicy, sku } from '../../stock/item.js';

export const MAX_VARIANTS = 2048;
export const MAX_LIST_LENGTH = 250;
export const MAX_OPTIONS = 20;
export const MAX_NAMES = 100;
export const MAX_ATTRIBUTE_VALUES = 100;
const MAX_METADATA_LENGTH = 10_000;
export const MAX_WEIGHT_GRAMS = 2 ** 31 - 1;
const CURRENCIES = new Set(Intl.supportedValuesOf('currency'));

const adminMetadata = z.record(z.string(), z.string()).optional().describe('Only in admin answers');

const variantSaleSchema = z.object({ id, price: z.string(), endsAt: z.iso.datetime() });
export type VariantSale = z.output<typeof variantSaleSchema>;

const variantSchema = z
  .object({
    sku: z.string(),
    price: z.string().describe('The regular price, also during a sale'),
    sale: variantSaleSchema.nullable().describe('The flash sale that runs now, with its price'),
    compareAtPrice: z.string().nullable(),
    barcode: z.string().nullable(),
    image: z.string().nullable(),
    options: z.record(z.string(), z.string()),
    inventoryPolicy,
    externalId: z.string().nullable(),
    weightGrams: z.int().nullable(),
    metadata: adminMetadata,
  })
  .meta({ id: 'Variant' });
type AdminVariant = Required<z.output<typeof variantSchema>>;
/** As it is stored. Only an answer has `sale`. */
export type Variant = Omit<AdminVariant, 'sale'>;

export const productSchema = z
  .object({
    id,
    slug: z.string(),
    name: z.string(),
    description: z.string().describe("The merchant's HTML, as given"),
    vendor: z.string().nullable(),
    tags: z.array(z.string()),
    categoryIds: z.array(id),
    published: z.boolean(),
    currency: z.string(),
    images: z.array(z.object({ url: z.string(), alt: z.string().nullable() })),
    variants: z.array(variantSchema),
    externalId: z.string().nullable(),
    listed: z.boolean(),
    attributes: z.record(z.string(), z.array(z.string())),
    metadata: adminMetadata,
    createdAt: z.iso.datetime(),
    updatedAt: z.iso.datetime(),
  })
  .meta({ id: 'Product' });
export type PublicProduct = z.output<typeof productSchema>;
export type Product = Required<Omit<PublicProduct, 'variants'>> & { variants: Variant[] };
export type AdminProduct = Omit<Product, 'variants'> & { variants: AdminVariant[] };

/** All of a product that its writer decides, checked, with prices as `parsePrice` gives them. */
export type ProductData = Omit<Product, 'id' | 'createdAt' | 'updatedAt'>;

const shortText = text(MAX_NAME_LENGTH).trim();
const price = z.string('must be a decimal string, such as "19.90"').meta({ example: '19.90' });

/** Storefronts put these in pages, so `javascript:` and its like stay out. */
const imageUrl = text(2048)
  .trim()
  .refine(
    (url) => url && /^https?:$/.test(URL.parse(url, 'https://shop.example')?.protocol ?? ''),
    {
      error: 'must be an http, https or relative URL',
    },
  );

export const imageSchema = z.strictObject({
  url: imageUrl,
  alt: text(1024).nullable().default(null),
});

const exactName = text(MAX_NAME_LENGTH).regex(/\S/, 'must not be blank');

/** Values by name. The names are counted first, so too many are refused without a look at each. */
function byName<Value>(value: z.ZodType<Value>): z.ZodType<Record<string, Value>> {
  const checkNames = (given: unknown, context: z.RefinementCtx): unknown => {
    const names = typeof given === 'object' ? Object.keys(given ?? {}) : [];
    if (names.length > MAX_NAMES) context.addIssue(`must have at most ${MAX_NAMES} names`);
    // zod would drop it without a word.
    if (names.includes('__proto__')) context.addIssue('must not have the name __proto__');
    return given;
  };
  const error = ({ code }: { code: string }): string | undefined =>
    code === 'invalid_key'
      ? `must be a name of 1 to ${MAX_NAME_LENGTH} characters, not blank and without NUL`
      : undefined;
  return z.preprocess(checkNames, z.record(exactName, value, { error }));
}

const externalId = exactName
  .nullable()
  .describe('The id in another system. Unique among its kind.');
const metadata = byName(text(MAX_METADATA_LENGTH)).describe('Text by name. Never public.');

export const variantFields = {
  sku: sku.regex(/\S/, 'must not be blank'),
  price,
  compareAtPrice: price.nullable().default(null),
  barcode: shortText.nullable().default(null),
  image: imageUrl.nullable().default(null),
  options: z
    .record(name, shortText)
    .refine((options) => Object.keys(options).length <= MAX_OPTIONS, {
      error: `must be at most ${MAX_OPTIONS} options`,
    })
    .default({}),
  inventoryPolicy: inventoryPolicy.default('deny'),
  // These have no defaults, since a variant that leaves them out keeps them.
  externalId: externalId.optional(),
  weightGrams: z.int().min(0).max(MAX_WEIGHT_GRAMS).nullish(),
  metadata: metadata.optional(),
};

/** `sale` is dropped, so that a variant can be sent back as it was read. */
const givenVariant = z
  .strictObject({ ...variantFields, sale: z.unknown().readonly().optional() })
  .transform((variant): Omit<typeof variant, 'sale'> => {
    delete variant.sale;
    return variant;
  });

export const productFields = {
  name,
  slug: name
    .regex(/^(?!\.+$)[^\s/\\?#]+$/, 'must be one path segment, without spaces, /, \\, ? or #')
    .describe('Made from the name if left out'),
  description: text(500_000),
  vendor: shortText.nullable(),
  tags: z.array(name).max(MAX_LIST_LENGTH),
  categoryIds: z.array(id).max(MAX_LIST_LENGTH),
  published: z.boolean(),
  currency: z
    .string()
    .toUpperCase()
    .refine((code) => CURRENCIES.has(code), 'must be an ISO 4217 code such as USD'),
  images: z.array(imageSchema).max(MAX_LIST_LENGTH),
  variants: z.array(givenVariant).min(1).max(MAX_VARIANTS),
  externalId,
  listed: z.boolean().describe('If false, the public finds it only by id, slug or SKU'),
  attributes: byName(z.array(name).max(MAX_ATTRIBUTE_VALUES)).describe('Public specifications'),
  metadata,
};

export const newProductSchema = z
  .strictObject(productFields)
  .partial()
  .extend({ name: productFields.name, variants: productFields.variants });
export type NewProduct = z.output<typeof newProductSchema>;

/** The service's own fields are ignored, so that a product can be sent back as it was read. */
export const productChangesSchema = z
  .strictObject({
    ...productFields,
    id: id.readonly(),
    createdAt: z.string().readonly(),
    updatedAt: z.string().readonly(),
  })
  .partial();
export type ProductChanges = Partial<NewProduct>;
