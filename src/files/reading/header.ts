import { parse, type Options } from 'csv-parse/sync';
import { quote, quoteAll, type Findings } from '../import/findings.js';
import { linesOf, PIECE_BYTES } from './text.js';

/** How far down a header may be, in lines that are not empty. */
const MAX_LINES_ABOVE = 30;
const DELIMITERS = [',', ';', '\t'];

/** `relax_quotes` admits `15" wheel`. With `trim`, text after a closing quote is still an error. */
export const CSV_OPTIONS: Options = { trim: true, relax_quotes: true, record_delimiter: '\n' };

/** One kind of CSV file. */
export interface Layout<Field extends string = string> {
  /** The headings that each field goes by, the usual one first. */
  columns: Partial<Record<Field, string[]>>;
  required: NoInfer<Field>[];
  /** Rows may end early, and the rest of their cells are blank. Otherwise that is a file cut off. */
  shortRows?: boolean;
  /** In place of `columns`, for a file whose headings do not say where the fields are. */
  positions?: Map<Field, number>;
}

export interface Header {
  line: number;
  /** Where the header starts in the file, in bytes. */
  offset: number;
  delimiter: string;
  headings: string[];
}

/** Letter case, spacing and punctuation do not count: `Parent ID` is `parent_id`. */
export const keyOf = (heading: string): string =>
  heading.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

export function hasHeading({ headings }: Header, names: string[] = []): boolean {
  const keys = new Set(names.map(keyOf));
  return headings.some((heading) => keys.has(keyOf(heading)));
}

/**
 * The header is the line, near the top, in which some separator sets apart the most known headings.
 * That finds it below a title, and tells the separator too.
 */
export function findHeader(text: Buffer, layouts: Layout[], atLeast: number): Header | undefined {
  const known = new Set(
    layouts
      .flatMap(({ columns }) => Object.values(columns))
      .flatMap((names = []) => names.map(keyOf)),
  );
  let best: Header | undefined;
  let bestScore = atLeast - 1;
  let linesAbove = 0;
  for (const { number: line, offset, bytes } of linesOf(text.subarray(0, 2 * PIECE_BYTES))) {
    for (const delimiter of DELIMITERS) {
      const headings = splitLine(bytes, delimiter);
      const score = new Set(headings.map(keyOf).filter((key) => known.has(key))).size;
      if (score > bestScore) [best, bestScore] = [{ line, offset, delimiter, headings }, score];
    }
    if (++linesAbove > MAX_LINES_ABOVE) break;
  }
  return best;
}

/** Where each of the layout's fields is. Refuses a file that lacks one, or has one twice. */
export function locateColumns<Field extends string>(
  { line, headings }: Header,
  layout: Layout<Field>,
  findings: Findings,
): Map<Field, number> {
  if (layout.positions) return layout.positions;
  const keys = headings.map(keyOf);
  const positions = new Map<Field, number>();
  for (const [field, names] of Object.entries(layout.columns) as [Field, string[]][]) {
    const key = names.map(keyOf).find((name) => keys.includes(name));
    if (key === undefined) {
      if (layout.required.includes(field)) findings.error(line, missing(names));
    } else if (keys.indexOf(key) === keys.lastIndexOf(key)) {
      positions.set(field, keys.indexOf(key));
    } else {
      findings.error(line, `The column ${quote(headings[keys.indexOf(key)]!)} is there twice.`);
    }
  }
  findings.refuseIfErrors();
  return positions;
}

function missing([usual = '', ...others]: string[]): string {
  const aliases = others.length > 0 ? ` It may also be called ${quoteAll(others)}.` : '';
  return `The column ${quote(usual)} is missing.${aliases}`;
}

function splitLine(line: Buffer, delimiter: string): string[] {
  try {
    return parse(line, { ...CSV_OPTIONS, delimiter })[0] ?? [];
  } catch {
    // Quotes that do not fit this separator: it is not the one, or this is not the header.
    return [];
  }
}
