import { exactCell, exactValue } from '../reading/marks.js';
import { ROUNDED } from '../reading/numbers.js';
import { oneLine } from '../reading/text.js';

// Writes values so that a spreadsheet leaves them alone, and an import reads them as they were.
// Each takes the plainest form that does both. reading/marks.ts describes the others.

/** An import drops the apostrophe before these. */
const FORMULA = /^[=+@-]/;
/** An apostrophe, or a sign that starts a formula in an East Asian spreadsheet. */
const SPECIAL_START = /^['＝＋＠－]/;
const CONTROL = /[^\P{Cc}\t\n]/u;

/** Spreadsheets show up to eleven digits as they are. */
const SHORT_INTEGER = /^(0|[1-9]\d{0,10})$/;
const MONTH = '(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}';
const FIGURES = String.raw`[\p{Nd}\p{Sc}\s.,:/%()+-]*`;
/** What a spreadsheet may take for a number, a date or a time: 007, 1/2, 3E5, MAR-01, 9 am. */
const NUMBER_OR_DATE = new RegExp(
  String.raw`^(?=\D*\p{Nd})${FIGURES}((${MONTH}|[et]|[ap]m?)${FIGURES})?$`,
  'iu',
);
/** A spreadsheet saves these in capitals, or in its own language. */
const BOOLEAN = /^(true|false)$/i;

function isConverted(text: string): boolean {
  return (NUMBER_OR_DATE.test(text) && !SHORT_INTEGER.test(text)) || BOOLEAN.test(text);
}

/** Whether an import reads a cell with this text as it is. */
function readsBack(text: string): boolean {
  return (
    text === text.trim() &&
    !SPECIAL_START.test(text) &&
    !CONTROL.test(text) &&
    exactValue(text) === undefined
  );
}

const isTidyLine = (text: string): boolean =>
  text !== '' && text === oneLine(text) && readsBack(text);

/** Text that may have several lines. */
export function longText(text: string): string {
  if (!readsBack(text)) return exactCell(text);
  if (FORMULA.test(text)) return `'${text}`;
  return isConverted(text) ? exactCell(text) : text;
}

/** A name. Null is a blank cell, so an empty string is written as an exact one. */
export function text(value: string | null): string {
  if (value === null) return '';
  return isTidyLine(value) ? longText(value) : exactCell(value);
}

/** A SKU, an id or an option's value, before which an import drops any apostrophe. */
export function code(value: string | null): string {
  if (value === null) return '';
  if (!isTidyLine(value) || ROUNDED.test(value)) return exactCell(value);
  return FORMULA.test(value) || isConverted(value) ? `'${value}` : value;
}

/** An import takes prefixes and separators out of an ordinary barcode. */
export function barcode(value: string | null): string {
  return value !== null && /[:;,. ]/.test(value) ? exactCell(value) : code(value);
}

/** An import takes Shopify's "Default Title" for no value. */
export function optionValue(value: string): string {
  return value === 'Default Title' ? exactCell(value) : code(value);
}

/** The values with a separator between them, unless an import would split that in another way. */
export function joined(values: string[], separator: string, splitsAt: RegExp): string | undefined {
  const isPlain = values.every((value) => isTidyLine(value) && !splitsAt.test(value));
  if (!isPlain || new Set(values).size < values.length) return undefined;
  const cell = longText(values.join(separator));
  return exactValue(cell) === undefined ? cell : undefined;
}

export function list(values: string[], separator: string, splitsAt: RegExp): string {
  return joined(values, separator, splitsAt) ?? exactCell(values);
}

export function json(value: object): string {
  return Object.keys(value).length > 0 ? JSON.stringify(value) : '';
}
