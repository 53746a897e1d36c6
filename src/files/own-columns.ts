// The headings of our own files. Exports write them in this order, and imports read them.

/** A product's cells. An export has the slug on each of its rows, and the others on the first. */
const ofProduct = {
  slug: 'slug',
  name: 'name',
  description: 'description',
  vendor: 'vendor',
  tags: 'tags',
  categories: 'categories',
  categoryIds: 'category_ids',
  published: 'published',
  listed: 'listed',
  currency: 'currency',
  images: 'images',
  imageAlt: 'image_alt',
  externalId: 'external_id',
  attributes: 'attributes',
  metadata: 'metadata',
};

const ofVariant = {
  sku: 'sku',
  price: 'price',
  compareAtPrice: 'compare_at_price',
  barcode: 'barcode',
  weightGrams: 'weight_grams',
  image: 'variant_image',
  quantity: 'quantity',
  policy: 'inventory_policy',
  variantExternalId: 'variant_external_id',
  variantMetadata: 'variant_metadata',
};

export type ProductColumn = keyof typeof ofProduct;
export type VariantColumn = keyof typeof ofVariant;
export const PRODUCT_COLUMNS = { ...ofProduct, ...ofVariant };

/** These follow the others, numbered from 1. */
export const optionHeadings = (n: number): [name: string, value: string] => [
  `option${n}_name`,
  `option${n}_value`,
];

/** The price on the row of a product that has no variant, as direct SQL can leave it. */
export const NO_VARIANT = 'none';

const CATEGORY_COLUMNS = {
  id: 'id',
  name: 'name',
  parent: 'parent_id',
  sort: 'sort',
  visible: 'visible',
};

export const STOCK_COLUMNS = {
  sku: 'sku',
  quantity: 'quantity',
  location: 'location',
  locationName: 'location_name',
  locationPriority: 'location_priority',
};

/** An export has more option columns only if a variant needs them. */
export const MIN_EXPORTED_OPTIONS = 3;

export function productHeadings(optionCount: number): string[] {
  const options = Array.from({ length: optionCount }, (_, index) => optionHeadings(index + 1));
  return [...Object.values(PRODUCT_COLUMNS), ...options.flat()];
}

export const EXPORT_HEADINGS = {
  categories: Object.values(CATEGORY_COLUMNS),
  products: productHeadings(MIN_EXPORTED_OPTIONS),
  stock: Object.values(STOCK_COLUMNS),
};

export type FileKind = keyof typeof EXPORT_HEADINGS;

/** A shop may have no categories, say. Any other file that is only a header is a mistake. */
export function isEmptyExport(kind: FileKind, text: Buffer): boolean {
  return text.equals(Buffer.from(`${EXPORT_HEADINGS[kind].join()}\n`));
}
