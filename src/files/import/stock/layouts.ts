import { STOCK_COLUMNS } from '../../own-columns.js';
import { findHeader, hasHeading, type Layout } from '../../reading/header.js';

/** What a row is about. Shopify's rows may have no SKU, and then the handle and options say it. */
const subject = {
  sku: [STOCK_COLUMNS.sku, 'Variant SKU'],
  slug: ['Handle', 'URL handle', 'slug'],
  optionValue1: ['Option1 Value'],
  optionValue2: ['Option2 Value'],
  optionValue3: ['Option3 Value'],
};

const place = {
  location: [STOCK_COLUMNS.location, 'location_code', 'warehouse'],
  locationName: [STOCK_COLUMNS.locationName],
  locationPriority: [STOCK_COLUMNS.locationPriority],
};

/** quantities.ts says what each one means. */
const quantities = {
  quantity: [
    STOCK_COLUMNS.quantity,
    'qty',
    'stock',
    'count',
    'Variant Inventory Qty',
    'Inventory quantity',
  ],
  onShelf: ['on_shelf'],
  onHandNew: ['On hand (new)'],
  onHand: ['On hand (current)', 'On hand'],
  available: ['Available (not editable)', 'Available'],
  committed: ['Committed (not editable)', 'Committed'],
  unavailable: ['Unavailable (not editable)', 'Unavailable'],
};

export type QuantityField = keyof typeof quantities;
export type StockField = keyof typeof subject | keyof typeof place | QuantityField;

export const STOCK = {
  columns: { ...subject, ...place, ...quantities },
  required: [],
} satisfies Layout<StockField>;

export const QUANTITY_HEADINGS = Object.values(quantities).flat();
/** Only Shopify's inventory export has these. */
export const SHOPIFY_INVENTORY_SIGNS = ['HS Code', 'COO'];
const PRICE_HEADINGS = [
  'price',
  'Variant Price',
  'Regular price',
  'Sale price',
  'compare_at_price',
];

export const SEND_TO_STOCK =
  'This file holds stock counts. Send it to POST /imports/stock, or run "catalog-service import stock".';

/** A file that counts units and has no prices. */
export function isStockFile(text: Buffer): boolean {
  const header = findHeader(text, [STOCK], 2);
  if (!header || hasHeading(header, PRICE_HEADINGS)) return false;
  return (
    hasHeading(header, [...subject.sku, ...subject.slug]) &&
    hasHeading(header, [...QUANTITY_HEADINGS, 'COO'])
  );
}
