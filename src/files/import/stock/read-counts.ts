import { name } from '../../../platform/schemas.js';
import { locationPriority } from '../../../stock/index.js';
import { findHeader, hasHeading, type Header, type Layout } from '../../reading/header.js';
import { ROUNDED } from '../../reading/numbers.js';
import type { Row } from '../../reading/row.js';
import { readTable } from '../../reading/table.js';
import { MAX_ROWS, oneLine } from '../../reading/text.js';
import { Findings } from '../findings.js';
import * as layouts from './layouts.js';
import type { StockField } from './layouts.js';
import { ownQuantityIn, shopifyQuantityIn, unsoldIn, type Quantity } from './quantities.js';

/** What a file says of one variant at one location. */
export interface FileCount extends Quantity {
  line: number;
  /** Blank if the file gives none. */
  sku: string;
  product?: { slug: string; optionValues: string[] };
  /** A code or a name. Blank for the default location. */
  location: string;
}

export interface StockFile {
  counts: FileCount[];
  /** By code: the locations that the file describes fully enough to create them. */
  described: Map<string, { line: number; name: string; priority?: number }>;
  /** It is a product file, whose quantities are totals over all locations. */
  hasTotals: boolean;
}

const NO_HEADER =
  'No header was found. It needs the columns "sku" and "quantity", or those of a Shopify inventory export in English.';
const STAYS = 'so that stock stays as it is. Write 0 for none';
const TOO_MANY_COUNTS = 'A file may have 500,000 counts at most. Split it.';
const OPTION_VALUES = ['optionValue1', 'optionValue2', 'optionValue3'] as const;

export async function readCounts(text: Buffer, findings: Findings): Promise<StockFile> {
  const header = findHeader(text, [layouts.STOCK], 1);
  if (!header) throw findings.refusal(1, text.length > 0 ? NO_HEADER : 'The file is empty.');
  const file: StockFile = {
    counts: [],
    described: new Map(),
    hasTotals: layouts.hasPrices(header) && !hasHeading(header, layouts.PLACE_HEADINGS),
  };
  const locations = await columnsOfLocations(text, header);
  if (locations.length > 0) await readColumnPerLocation(text, header, locations, file, findings);
  else await readRowPerLocation(text, header, file, findings);
  return file;
}

/** Our own columns, and Shopify's export of all states. */
async function readRowPerLocation(
  text: Buffer,
  header: Header,
  file: StockFile,
  findings: Findings,
): Promise<void> {
  const required: StockField[] = [];
  if (!hasHeading(header, layouts.SUBJECT.slug)) required.push('sku');
  if (!hasHeading(header, layouts.COUNT_HEADINGS)) required.push('quantity');
  const isShopify = layouts.isShopifyStates(header);
  const quantityIn = isShopify ? shopifyQuantityIn : ownQuantityIn;
  const columns = isShopify ? layouts.STOCK.columns : layouts.ownColumns(header);

  await readTable(text, header, { columns, required }, findings, (row) => {
    if (!layouts.COUNT_FIELDS.some((field) => row.raw(field))) {
      // A product file has rows that only add an image.
      if (row.raw('sku') || !file.hasTotals)
        findings.warn(row.line, `This row has no quantity, ${STAYS}.`);
      return;
    }
    const quantity = quantityIn(row);
    const subject = subjectOf(row);
    const location = row.code('location') || row.text('locationName');
    if (subject && quantity) file.counts.push(Object.assign(subject, quantity, { location }));
    if (row.raw('location') && row.raw('locationName') && !file.described.has(location)) {
      file.described.set(location, {
        line: row.line,
        name: row.check('locationName', name, row.text('locationName')) ?? '',
        priority: row.integer('locationPriority', locationPriority),
      });
    }
  });

  // A spreadsheet saves merged cells so: the location on its first row, and blanks below it.
  const unplaced = file.counts.find(({ location }, at, all) => !location && all[at - 1]?.location);
  if (unplaced) {
    findings.warn(unplaced.line, 'Rows with a blank location, from this one on, count "default".');
  }
}

function layoutWith(locations: string[]): Layout<StockField | `at${number}`> {
  const places = Object.fromEntries(locations.map((heading, at) => [`at${at}`, [heading]]));
  return { columns: { ...layouts.SUBJECT, ...places }, required: [] };
}

/** A column without one number, such as remarks, is no location's. Finding out takes a pass. */
async function columnsOfLocations(text: Buffer, header: Header): Promise<string[]> {
  const headings = layouts.locationHeadings(header);
  if (headings.length === 0) return [];
  const hasCounts: boolean[] = [];
  await readTable(text, header, layoutWith(headings), new Findings(), (row) => {
    for (const at of headings.keys())
      hasCounts[at] ||= /\p{Nd}|not stocked/iu.test(row.raw(`at${at}`));
  });
  return headings.filter((_, at) => hasCounts[at]);
}

/** Shopify's export of available units, whose last headings are the names of locations. */
function readColumnPerLocation(
  text: Buffer,
  header: Header,
  locations: string[],
  { counts }: StockFile,
  findings: Findings,
): Promise<void> {
  const names = locations.map(oneLine);
  return readTable(text, header, layoutWith(locations), findings, (row) => {
    const subject = subjectOf(row);
    for (const [at, location] of names.entries()) {
      const quantity = unsoldIn(row, `at${at}`);
      if (subject && quantity) counts.push({ ...subject, ...quantity, location });
      else if (!row.raw(`at${at}`)) row.warn(`at${at}`, `is blank, ${STAYS}`);
    }
    if (counts.length > MAX_ROWS) throw findings.refusal(row.line, TOO_MANY_COUNTS);
  });
}

function subjectOf(row: Row<StockField>): Pick<FileCount, 'line' | 'sku' | 'product'> | undefined {
  const [sku, slug] = [row.code('sku'), row.code('slug')];
  if (!sku && !slug) return row.error(row.has('sku') ? 'sku' : 'slug', 'is blank');
  if (ROUNDED.test(sku) && !row.isExact('sku')) {
    return row.error('sku', 'lost its digits in a spreadsheet. Format the column as text');
  }
  const product = slug
    ? { slug, optionValues: OPTION_VALUES.map((field) => row.code(field)) }
    : undefined;
  return { line: row.line, sku, product };
}
