import { MAX_NAMES, MAX_OPTIONS } from '../../../../catalog/products/product.schemas.js';
import { optionHeadings, PRODUCT_COLUMNS } from '../../../own-columns.js';
import type { Layout } from '../../../reading/header.js';

/** Fields that come once for each option or attribute, such as `optionName1`. */
export type Numbered<Name extends string> = `${Name}${number}`;

function numbered<Name extends string>(
  name: Name,
  count: number,
  heading: (n: number) => string,
): Record<Numbered<Name>, string[]> {
  const entries = Array.from({ length: count }, (_, at) => [name + (at + 1), [heading(at + 1)]]);
  return Object.fromEntries(entries) as Record<Numbered<Name>, string[]>;
}

/** A column of weights must name its unit. */
const weights = {
  weightGrams: [PRODUCT_COLUMNS.weightGrams, 'Weight (g)', 'Variant Grams', 'Weight value (grams)'],
  weightKilograms: ['Weight (kg)'],
  weightPounds: ['Weight (lbs)', 'Weight (lb)'],
  weightOunces: ['Weight (oz)'],
};
export type WeightField = keyof typeof weights;

const exported = Object.fromEntries(
  Object.entries(PRODUCT_COLUMNS).map(([field, heading]) => [field, [heading]]),
) as Record<keyof typeof PRODUCT_COLUMNS, string[]>;

const own = {
  ...exported,
  ...weights,
  ...numbered('optionName', MAX_OPTIONS, (n) => optionHeadings(n)[0]),
  ...numbered('optionValue', MAX_OPTIONS, (n) => optionHeadings(n)[1]),
  name: [...exported.name, 'title', 'product_name'],
  vendor: [...exported.vendor, 'brand'],
  categories: [...exported.categories, 'category'],
  quantity: [...exported.quantity, 'stock', 'qty'],
  status: ['status'],
  salePrice: ['sale_price'],
};

const onlyShopify = {
  type: ['Type', 'Product type', 'Custom product type'],
  tracker: ['Variant Inventory Tracker', 'Inventory tracker'],
  imagePosition: ['Image Position'],
  /** Unlike our `inventory_policy`, it does not say whether units are counted. */
  backorders: [
    'Variant Inventory Policy',
    'Continue selling when out of stock',
    'Inventory policy',
  ],
};

export type VariantRowField =
  keyof typeof own | keyof typeof onlyShopify | Numbered<'optionName' | 'optionValue'>;

/** Our own columns. Like Shopify's, they have a row for each variant, so one reader takes both. */
export const OWN: Layout<VariantRowField> = { columns: own, required: [] };

/** The long-standing headings come first, then those of the current template. */
export const SHOPIFY: Layout<VariantRowField> = {
  columns: {
    ...own,
    ...onlyShopify,
    slug: ['Handle', 'URL handle'],
    name: ['Title', 'Name'],
    description: ['Body (HTML)', 'Description'],
    categories: ['Product Category', 'Standardized Product Type', 'Category', 'Categories'],
    published: ['Published', 'Published on online store'],
    images: ['Image Src', 'Product image URL', 'Images'],
    imageAlt: ['Image Alt Text'],
    sku: ['Variant SKU', 'SKU'],
    price: ['Variant Price', 'Price'],
    compareAtPrice: ['Variant Compare At Price', 'Compare-at price'],
    barcode: ['Variant Barcode', 'Variant Barcodes', 'Barcode', 'Barcodes'],
    image: ['Variant Image', 'Variant image URL'],
    quantity: ['Variant Inventory Qty', 'Inventory quantity', 'Quantity'],
    policy: [],
  },
  required: [],
};

/** With one of these, a file of quantities starts to track its SKUs, which a count does not. */
export const POLICY_HEADINGS = [...own.policy, ...onlyShopify.tracker, ...onlyShopify.backorders];

/** The cells of a product itself. A price list names no product, so it ignores them. */
export const PRODUCT_FIELDS: VariantRowField[] = [
  'description',
  'vendor',
  'tags',
  'categories',
  'categoryIds',
  'published',
  'status',
  'listed',
  'images',
  'imageAlt',
  'imagePosition',
  'externalId',
  'attributes',
  'metadata',
  'type',
];

const woo = {
  id: ['ID'],
  type: ['Type'],
  sku: ['SKU'],
  barcode: ['GTIN, UPC, EAN, or ISBN'],
  name: ['Name'],
  published: ['Published'],
  visibility: ['Visibility in catalog'],
  shortDescription: ['Short description'],
  description: ['Description'],
  saleStarts: ['Date sale price starts'],
  saleEnds: ['Date sale price ends'],
  inStock: ['In stock?'],
  quantity: ['Stock'],
  backorders: ['Backorders allowed?'],
  salePrice: ['Sale price'],
  price: ['Regular price'],
  categories: ['Categories'],
  tags: ['Tags'],
  vendor: ['Brands'],
  images: ['Images'],
  parent: ['Parent'],
  position: ['Position'],
  ...weights,
};

export type WooField = keyof typeof woo | Numbered<'optionName' | 'optionValue' | 'optionVisible'>;

export const WOOCOMMERCE: Layout<WooField> = {
  columns: {
    ...woo,
    ...numbered('optionName', MAX_NAMES, (n) => `Attribute ${n} name`),
    ...numbered('optionValue', MAX_NAMES, (n) => `Attribute ${n} value(s)`),
    ...numbered('optionVisible', MAX_NAMES, (n) => `Attribute ${n} visible`),
  },
  required: [],
  // The exporter writes rows in batches, and adds a column when a later product first needs it.
  shortRows: true,
};

/** Any one of these headings gives an export away. */
export const SHOPIFY_SIGNS = [
  'Handle',
  'URL handle',
  'Body (HTML)',
  'Variant Price',
  'Variant SKU',
  'Inventory tracker',
];
export const WOOCOMMERCE_SIGNS = [
  'Regular price',
  'Date sale price starts',
  'Date sale price ends',
  'Visibility in catalog',
  'Backorders allowed?',
];
