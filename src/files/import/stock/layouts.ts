import { STOCK_COLUMNS } from '../../own-columns.js';
import { findHeader, hasHeading, keyOf, type Header, type Layout } from '../../reading/header.js';

/** What a row is about. Shopify's rows may have no SKU, and then the handle and options say it. */
export const SUBJECT = {
  sku: [STOCK_COLUMNS.sku, 'Variant SKU'],
  slug: ['Handle', 'URL handle', 'slug'],
  optionValue1: ['Option1 Value'],
  optionValue2: ['Option2 Value'],
  optionValue3: ['Option3 Value'],
  // These are for people, and ask for nothing. They are listed so that no warning names them.
  title: ['Title', 'name'],
  optionName1: ['Option1 Name'],
  optionName2: ['Option2 Name'],
  optionName3: ['Option3 Name'],
};

const place = {
  location: [STOCK_COLUMNS.location, 'location_code', 'warehouse'],
  locationName: [STOCK_COLUMNS.locationName],
  locationPriority: [STOCK_COLUMNS.locationPriority],
};

/** A row needs one of these. quantities.ts says what each means. */
const counts = {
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
};

const withheld = {
  committed: ['Committed (not editable)', 'Committed'],
  unavailable: ['Unavailable (not editable)', 'Unavailable'],
};

export type QuantityField = keyof typeof counts | keyof typeof withheld;
export type StockField = keyof typeof SUBJECT | keyof typeof place | QuantityField;

export const STOCK: Layout<StockField> = {
  columns: { ...SUBJECT, ...place, ...counts, ...withheld },
  required: [],
};

export const COUNT_FIELDS = Object.keys(counts) as QuantityField[];
export const COUNT_HEADINGS = Object.values(counts).flat();
export const PLACE_HEADINGS = [...place.location, ...place.locationName];

/** `available` leaves out held units, so it does not stand in for a blank in another column. */
export function ownColumns(header: Header): Layout<StockField>['columns'] {
  const hasOther = hasHeading(header, [...counts.quantity, ...counts.onShelf, ...counts.onHand]);
  return hasOther ? { ...STOCK.columns, available: [] } : STOCK.columns;
}

/** Shopify's columns that are neither a quantity nor a location. */
const CUSTOMS = ['HS Code', 'COO'];
const NO_LOCATION = /^(|hscode|coo|barcode|binname|variantpacked.*|incoming(noteditable)?)$/;
const SHOPIFY_STATES = [...counts.onHandNew, ...counts.onHand, ...counts.available];

export function hasPrices(header: Header): boolean {
  return hasHeading(header, [
    'price',
    'Variant Price',
    'Regular price',
    'Sale price',
    'compare_at_price',
  ]);
}

/** Whether "On hand" has Shopify's meaning, which takes in sold units that are not yet shipped. */
export function isShopifyStates(header: Header): boolean {
  const signs = [
    'Handle',
    'On hand (current)',
    ...counts.onHandNew,
    ...Object.values(withheld).flat(),
  ];
  return (
    hasHeading(header, signs) &&
    hasHeading(header, SHOPIFY_STATES) &&
    !hasHeading(header, [...counts.quantity, ...counts.onShelf])
  );
}

/** The locations that have a column each, if this is Shopify's export of available units. */
export function locationHeadings(header: Header): string[] {
  if (!hasHeading(header, ['Handle']) || hasPrices(header)) return [];
  if (hasHeading(header, ['Location', 'Quantity', ...SHOPIFY_STATES])) return [];
  // With the customs columns there, a heading such as "Stock" is a location's name.
  if (hasHeading(header, COUNT_HEADINGS) && !hasHeading(header, CUSTOMS)) return [];
  const subject = new Set(Object.values(SUBJECT).flat().map(keyOf));
  return header.headings.filter(
    (heading) => !subject.has(keyOf(heading)) && !NO_LOCATION.test(keyOf(heading)),
  );
}

export const SEND_TO_STOCK =
  'This file holds stock counts. Send it to POST /imports/stock, or run "catalog-service import stock".';

/** A file that counts units and has no prices. */
export function isStockFile(text: Buffer): boolean {
  const header = findHeader(text, [STOCK], 2);
  if (!header || hasPrices(header)) return false;
  return (
    hasHeading(header, [...SUBJECT.sku, ...SUBJECT.slug]) &&
    hasHeading(header, [...COUNT_HEADINGS, 'COO'])
  );
}
