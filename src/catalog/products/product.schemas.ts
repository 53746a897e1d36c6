import { z } from 'zod';
import { id, MAX_NAME_LENGTH, name, text } from '../../platform/schemas.js';
import { inventoryPolicy, sku } from '../../stock/item.js';

export const MAX_VARIANTS = 2048;
export const MAX_LIST_LENGTH = 250;
export const MAX_OPTIONS = 20;
const CURRENCIES = new Set(Intl.supportedValuesOf('currency'));

const variantSchema = z
  .object({
    sku: z.string(),
    price: z.string(),
    compareAtPrice: z.string().nullable(),
    barcode: z.string().nullable(),
    image: z.string().nullable(),
    options: z.record(z.string(), z.string()),
    inventoryPolicy,
  })
  .meta({ id: 'Variant' });
export type Variant = z.output<typeof variantSchema>;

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
    createdAt: z.iso.datetime(),
    updatedAt: z.iso.datetime(),
  })
  .meta({ id: 'Product' });
export type Product = z.output<typeof productSchema>;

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
};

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
  variants: z.array(z.strictObject(variantFields)).min(1).max(MAX_VARIANTS),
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
