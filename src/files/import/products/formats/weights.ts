import { MAX_WEIGHT_GRAMS } from '../../../../catalog/products/product.schemas.js';
import { readNumber, type Convention } from '../../../reading/numbers.js';
import type { Row } from '../../../reading/row.js';
import type { WeightField } from './layouts.js';

/** Nobody gives grams to three decimals, and `1.250` kilograms are not 1,250. */
const UNITS: [field: WeightField, grams: number, Convention][] = [
  ['weightGrams', 1, { ',': 'thousands' }],
  ['weightKilograms', 1000, { '.': 'decimal' }],
  ['weightPounds', 453.59237, { '.': 'decimal' }],
  ['weightOunces', 28.349523125, { '.': 'decimal' }],
];

/** In whole grams. A weight that cannot be read is no reason to refuse a file. */
export function weightIn(row: Row<WeightField>): number | null | undefined {
  const unit = UNITS.find(([field]) => row.has(field));
  if (!unit) return undefined;
  const [field, gramsInUnit, convention] = unit;
  const cell = row.code(field);
  if (!cell) return null;
  const reading = readNumber(cell, convention);
  const grams = 'plain' in reading ? Math.round(Number(reading.plain) * gramsInUnit) : NaN;
  if (grams >= 0 && grams <= MAX_WEIGHT_GRAMS) return grams;
  return row.warn(field, 'is not clear as a weight, so the weight stays as it is');
}
