import { MAX_NAME_LENGTH } from '../../../../platform/schemas.js';
import {
  MAX_ATTRIBUTE_VALUES,
  productFields,
} from '../../../../catalog/products/product.schemas.js';
import type { FileProduct, FileVariant } from '../file-product.js';
import * as cells from './cells.js';
import { decoded, valuesIn, type WooRow } from './woocommerce-cells.js';

// WooCommerce has one kind of attribute. Those that variations choose from are our options, and
// those that only describe a product are our attributes.

/** As much as fits in a value: up to a semicolon or a full stop, else up to a space, else anywhere. */
const PIECE = new RegExp(
  `.{1,${MAX_NAME_LENGTH}}$|.{1,${MAX_NAME_LENGTH - 1}}[;.](?= )|.{1,${MAX_NAME_LENGTH}}(?= )|.{${MAX_NAME_LENGTH}}`,
  'gsu',
);

/** A variation with no value for an attribute fits any. */
export function optionsOf(variation: WooRow, numbers: number[]): FileVariant['options'] {
  if (numbers.length === 0) return undefined;
  const pairs = numbers.map((n): [string, string] => [
    decoded(variation.text(`optionName${n}`)),
    valuesIn(variation, `optionValue${n}`).join(', '),
  ]);
  return cells.optionsIn(
    variation,
    'optionValue1',
    pairs.filter(([, value]) => value),
  );
}

/** The attributes on a product's row, but for those that every variation has a value for. */
export function attributesOf(
  row: WooRow,
  variations: WooRow[],
  numbers: number[],
): FileProduct['attributes'] {
  if (numbers.length === 0) return undefined;
  const { chosen, open } = namesIn(variations, numbers);
  const attributes = new Map<string, string[]>();
  for (const n of numbers) {
    const name = decoded(row.text(`optionName${n}`));
    const key = name.toLowerCase();
    if (!row.raw(`optionValue${n}`) || (chosen.has(key) && !open.has(key))) continue;
    if (open.has(key)) {
      row.warn(
        `optionName${n}`,
        'has variations that fit any value, so it is kept as an attribute: no SKU tells which value a buyer chose',
      );
    } else if (row.keyword(`optionVisible${n}`) === '0') {
      row.warn(
        `optionName${n}`,
        'is hidden from buyers, and attributes are public, so it is left out',
      );
      continue;
    }
    if (!name) row.error(`optionValue${n}`, 'has a value but no name');
    else attributes.set(name, withinLimits(row, n, attributes.get(name)));
  }
  return row.check('optionName1', productFields.attributes, Object.fromEntries(attributes));
}

/** The names, in lower case, that some variation has a value for, and that some leaves open. */
function namesIn(variations: WooRow[], numbers: number[]): Record<'chosen' | 'open', Set<string>> {
  const [chosen, open] = [new Set<string>(), new Set<string>()];
  for (const variation of variations) {
    for (const n of numbers) {
      const name = decoded(variation.text(`optionName${n}`)).toLowerCase();
      if (name) (variation.raw(`optionValue${n}`) ? chosen : open).add(name);
    }
  }
  return { chosen, open };
}

function withinLimits(row: WooRow, n: number, earlier: string[] = []): string[] {
  const values = valuesIn(row, `optionValue${n}`);
  const pieces = values
    .flatMap((value) => value.match(PIECE)!.map((piece) => piece.trim()))
    .filter(Boolean);
  if (pieces.length > values.length) {
    row.warn(
      `optionName${n}`,
      `has a value of over ${MAX_NAME_LENGTH} characters, which is kept as several`,
    );
  }
  const all = [...earlier, ...pieces];
  if (all.length > MAX_ATTRIBUTE_VALUES) {
    row.warn(`optionName${n}`, `keeps only its first ${MAX_ATTRIBUTE_VALUES} values`);
  }
  return all.slice(0, MAX_ATTRIBUTE_VALUES);
}
