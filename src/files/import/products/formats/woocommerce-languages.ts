import { hasHeading, keyOf, type Header, type Layout } from '../../../reading/header.js';
import { forEachRecord } from '../../../reading/records.js';
import type { Findings } from '../../findings.js';
import { OWN, WOOCOMMERCE, type WeightField, type WooField } from './layouts.js';

// WooCommerce translates the headings of its export, but not its values or the order of its columns.

/** From ID to Position. Null is a column that is not read. */
// prettier-ignore
const ORDER: (WooField | 'weight' | null)[] = [
  'id', 'type', 'sku', 'barcode', 'name', 'published', null, 'visibility',
  'shortDescription', 'description', 'saleStarts', 'saleEnds', null, null,
  'inStock', 'quantity', null, 'backorders', null, 'weight', null, null, null, null, null,
  'salePrice', 'price', 'categories', 'tags', null, 'images', null, null,
  'parent', null, null, null, null, null, 'position',
];

/** The first row starts with an id and a type. */
const FIRST_ROW = /^.*\n+"?\d+"?[,;\t]"?(simple|variable|variation|grouped|external)\b/;
const UNIT = /[(（]\s*([^()（）]+?)\s*[)）]$/;
const WEIGHT_UNITS: [RegExp, WeightField][] = [
  [/^(kg|кг|公斤|千克)$/i, 'weightKilograms'],
  [/^(g|г|克|公克)$/i, 'weightGrams'],
  [/^(lbs?|磅)$/i, 'weightPounds'],
  [/^(oz|盎司)$/i, 'weightOunces'],
];
/** This column has no fixed place: plugins add theirs before it. */
const BRANDS =
  'Brands Marcas Marques Marken Marchi Merken Marki Märken Varumärken Mærker Značky Markalar Бренды Бренди 品牌 ブランド 브랜드'.split(
    ' ',
  );

const NOT_WHOLE =
  'This WooCommerce export has translated headings, so its columns are known only by their order, and some are missing or moved. Export all columns and import that file unedited, or export it in English.';

export function isTranslatedExport(text: Buffer, header: Header): boolean {
  if (hasHeading(header, WOOCOMMERCE.columns.price)) return false;
  if (!FIRST_ROW.test(text.toString('utf8', header.offset, header.offset + 256 * 1024)))
    return false;
  if (!keyOf(header.headings[1] ?? '').includes('type')) return true;
  // French and Dutch also say "Type", but they have their own word for a name.
  const english = [...OWN.columns.name!, ...OWN.columns.price!, 'Sale price', 'Published'];
  return !hasHeading(header, english);
}

/** Refuses a file whose headings or values do not fit the order of a full export. */
export async function translatedLayout(
  text: Buffer,
  header: Header,
  findings: Findings,
): Promise<Layout<WooField>> {
  const { headings } = header;
  // Older versions have no column of barcodes.
  const hasBarcodes = /GTIN|EAN|UPC|ISBN/i.test(headings[3] ?? '');
  const order = ORDER.filter((field) => hasBarcodes || field !== 'barcode');
  const values = await valuesByColumn(text, header, findings);
  const weightAt = order.indexOf('weight');
  // Weight, length, width and height name their units. Two columns of 0 and 1 stand around them.
  const units = [0, 1, 2, 3].map((step) => UNIT.exec(headings[weightAt + step] ?? '')?.[1]);
  const fits =
    units.every(Boolean) &&
    [weightAt - 1, weightAt + 4].every((at) => values[at] === 'flags') &&
    ['flags', 'integers'].includes(values[order.indexOf('position')] ?? '');
  if (!fits) throw findings.refusal(header.line, NOT_WHOLE);

  const positions = new Map<WooField, number>();
  const weightField = WEIGHT_UNITS.find(([unit]) => unit.test(units[0]!))?.[1];
  for (const [at, entry] of order.entries()) {
    const field = entry === 'weight' ? weightField : entry;
    if (field) positions.set(field, at);
  }
  const brandsAt = headings.findIndex((heading) => BRANDS.map(keyOf).includes(keyOf(heading)));
  if (brandsAt >= order.length) positions.set('vendor', brandsAt);
  for (let at = order.length; at < headings.length; at++) {
    const n = attributeAt(at, headings, values);
    if (!n) continue;
    positions.set(`optionName${n}`, at);
    positions.set(`optionValue${n}`, at + 1);
    positions.set(`optionVisible${n}`, at + 2);
  }
  return { ...WOOCOMMERCE, positions };
}

type Values = 'flags' | 'integers' | 'text';

/** The number of the attribute whose four columns begin here: name, values, visible and global. */
function attributeAt(at: number, headings: string[], values: (Values | undefined)[]): number {
  const numbers = [0, 1, 2, 3].map(
    (step) => /^[^\d:：]*(\d+)\D*$/.exec(headings[at + step] ?? '')?.[1],
  );
  const isGroup = numbers.every((number) => number && number === numbers[0]);
  const fits =
    values[at] === 'text' && (values[at + 2] ?? 'flags') === 'flags' && values[at + 3] === 'flags';
  return isGroup && fits ? Number(numbers[0]) : 0;
}

/** What each column holds. None for one that is blank throughout. */
async function valuesByColumn(
  text: Buffer,
  header: Header,
  findings: Findings,
): Promise<(Values | undefined)[]> {
  const values: (Values | undefined)[] = [];
  await forEachRecord(text, header, findings, (cells) => {
    if (cells[1] === header.headings[1]) return;
    for (const [at, cell] of cells.entries()) {
      if (!cell || values[at] === 'text') continue;
      if (cell === '0' || cell === '1') values[at] ??= 'flags';
      else values[at] = /^'?-?\d+$/.test(cell) ? 'integers' : 'text';
    }
  });
  return values;
}
