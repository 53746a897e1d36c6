import { decodeHTMLStrict } from 'entities/decode';
import type { Row } from '../../../reading/row.js';
import { oneLine } from '../../../reading/text.js';
import * as cells from './cells.js';
import type { WooField } from './layouts.js';

export type WooRow = Row<WooField>;

/** WordPress stores names as HTML: `Baker&#039;s`. */
export function decoded(text: string): string {
  return text.includes('&') ? oneLine(decodeHTMLStrict(text)).trim() : text;
}

/** WooCommerce joins values with commas, and writes a comma inside one as `\,`. */
function encodedValuesIn(row: WooRow, field: WooField): string[] {
  return cells.listIn(row, field, /(?<!\\),/).map((value) => value.replaceAll('\\,', ','));
}

export function valuesIn(row: WooRow, field: WooField): string[] {
  return encodedValuesIn(row, field).map(decoded).filter(Boolean);
}

/** Categories or brands. A `>` inside a name is written `&gt;`, so a path is split first. */
export function pathsIn(row: WooRow, field: WooField): string[][] {
  return encodedValuesIn(row, field).map((path) => cells.namesOnPath(path).map(decoded));
}

/** Products and variations are numbered together. 0 is what its importer takes for "none". */
export function idIn(row: WooRow): string | undefined {
  const id = row.keyword('id');
  if (!id || id === '0') return undefined;
  return /^\d{1,20}$/.test(id) ? id : (cells.externalIdIn(row, 'id') ?? undefined);
}

/** The cell may add flags to the type: `simple, downloadable, virtual`. Blank if it has no type. */
export function typeOf(row: WooRow): string {
  const words = cells.listIn(row, 'type', ',').map((word) => word.toLowerCase());
  const type = words.find((word) => word !== 'downloadable' && word !== 'virtual');
  return type ?? (row.code('parent') ? 'variation' : '');
}
