import type { Layout } from '../../reading/header.js';
import { optionColumns, type OptionField } from './cells.js';

const options = optionColumns((n) => [`option${n}_name`, `option${n}_value`]);

const own = {
  slug: ['slug'],
  name: ['name', 'title', 'product_name'],
  description: ['description'],
  vendor: ['vendor', 'brand'],
  tags: ['tags'],
  categories: ['categories', 'category'],
  published: ['published'],
  currency: ['currency'],
  images: ['images'],
  imageAlt: ['image_alt'],
  sku: ['sku'],
  price: ['price'],
  compareAtPrice: ['compare_at_price'],
  barcode: ['barcode'],
  image: ['variant_image'],
  quantity: ['quantity', 'stock', 'qty'],
  policy: ['inventory_policy'],
};

const onlyShopify = {
  type: ['Type', 'Product type', 'Custom product type'],
  status: ['Status'],
  tracker: ['Variant Inventory Tracker', 'Inventory tracker'],
  imagePosition: ['Image Position'],
};

export type VariantRowField = keyof typeof own | keyof typeof onlyShopify | OptionField;

/** Our own columns. Like Shopify's, they have a row for each variant, so one reader takes both. */
export const OWN: Layout<VariantRowField> = {
  columns: { ...own, ...options },
  required: ['name', 'price'],
};

/** The long-standing headings come first, then those of the current template. */
export const SHOPIFY: Layout<VariantRowField> = {
  columns: {
    ...own,
    ...onlyShopify,
    ...options,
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
    policy: ['Variant Inventory Policy', 'Continue selling when out of stock', 'Inventory policy'],
  },
  required: ['slug', 'name', 'price'],
};

const woo = {
  id: ['ID'],
  type: ['Type'],
  sku: ['SKU'],
  barcode: ['GTIN, UPC, EAN, or ISBN'],
  name: ['Name'],
  published: ['Published'],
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
};

export type WooField = keyof typeof woo | OptionField;

export const WOOCOMMERCE: Layout<WooField> = {
  columns: { ...woo, ...optionColumns((n) => [`Attribute ${n} name`, `Attribute ${n} value(s)`]) },
  required: ['name', 'price'],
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
  'Sale price',
  'Visibility in catalog',
  'Backorders allowed?',
];
