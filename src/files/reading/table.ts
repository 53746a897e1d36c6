import { CsvError, parse } from 'csv-parse';
import { pipeline } from 'node:stream/promises';
import { quoteAll, type Findings } from '../import/findings.js';
import { pace } from '../import/pace.js';
import { CSV_OPTIONS, locateColumns, type Header, type Layout } from './header.js';
import { Row, type Columns } from './row.js';
import { MAX_ROWS, PIECE_BYTES, TOO_MANY_ROWS } from './text.js';

const MAX_ROW_BYTES = 1024 * 1024;
const ROW_TOO_LONG = 'This row is longer than 1 MB, or has a quote that is never closed.';
const BAD_QUOTE =
  'A quote in this row is not closed where its cell ends. Inside quotes, write " as "".';

/** Calls `visit` with each row below the header that holds values. */
export async function readTable<Field extends string>(
  text: Buffer,
  header: Header,
  layout: Layout<Field>,
  findings: Findings,
  visit: (row: Row<Field>) => void,
): Promise<void> {
  const { headings, delimiter } = header;
  const positions = locateColumns(header, layout, findings);
  const used = [...positions.values()];
  const columns: Columns = {
    slots: new Map([...positions.keys()].map((field, slot) => [field, slot])),
    headings: used.map((position) => headings[position]!),
    delimiter,
    findings,
  };
  const filled = new Set<number>();
  const fewest = Math.max(...used) + 1;
  let rows = 0;

  await forEachRecord(text, header, findings, (cells, line) => {
    // The header comes again wherever two exports were joined.
    if (cells.every((cell, at) => cell === headings[at]) || !cells.some(Boolean)) return;
    rows++;
    // Even a blank extra cell may be the last of a row that an unquoted `12,50` has shifted.
    const isLong = cells.length > headings.length;
    if (isLong || cells.length < fewest) {
      const counts = `The header has ${headings.length} columns, and this row ${cells.length}.`;
      const hint = isLong ? ' Put quotes around a value that holds the separator.' : '';
      return findings.error(line, counts + hint);
    }
    for (let at = 0; at < cells.length; at++) if (cells[at]) filled.add(at);
    const kept = used.map((position) => cells[position]!);
    visit(new Row(line, kept, columns));
  });

  if (rows === 0) throw findings.refusal(header.line, 'There are no rows below the header.');
  if (text.toString('utf8', 0, header.offset).trim()) {
    findings.warn(1, `Skipped what stands above the header, which is on line ${header.line}.`);
  }
  const names = headings.flatMap((heading, at) =>
    filled.has(at) && !used.includes(at) ? heading || `#${at + 1}` : [],
  );
  if (names.length > 0) findings.warn(header.line, `Ignored columns: ${quoteAll(names)}.`);
}

/** Parses from the header on, in pieces. `line` is where a record begins: a cell may span lines. */
async function forEachRecord(
  text: Buffer,
  header: Header,
  findings: Findings,
  visit: (cells: string[], line: number) => void,
): Promise<void> {
  let filledLines = 0;
  let bytesDone = 0;
  const nextLine = (): number => header.line + filledLines + parser.info.empty_lines;
  const parser = parse({
    ...CSV_OPTIONS,
    delimiter: header.delimiter,
    relax_column_count: true,
    skip_empty_lines: true,
    on_record: (cells, { lines, empty_lines, records, bytes }) => {
      if (records > MAX_ROWS + 1) throw findings.refusal(nextLine(), TOO_MANY_ROWS);
      visit(cells, nextLine());
      filledLines = lines - empty_lines;
      bytesDone = bytes;
      return null;
    },
  });
  async function* pieces(): AsyncGenerator<Buffer> {
    const body = text.subarray(header.offset);
    for (let start = 0; start < body.length; start += PIECE_BYTES) {
      // The parser's own limit does not count separators, each of which costs it a cell.
      if (start - bytesDone > MAX_ROW_BYTES) throw findings.refusal(nextLine(), ROW_TOO_LONG);
      yield body.subarray(start, start + PIECE_BYTES);
      await pace();
    }
  }
  try {
    await pipeline(pieces, parser.resume());
  } catch (error) {
    throw error instanceof CsvError ? findings.refusal(nextLine(), BAD_QUOTE) : error;
  }
}
