import { CsvError, parse } from 'csv-parse';
import { pipeline } from 'node:stream/promises';
import { quoteAll, type Findings } from '../findings.js';
import { pace } from '../pace.js';
import { CSV_OPTIONS, locateColumns, type Header, type Layout } from './header.js';
import { Row, type Columns } from './row.js';
import { MAX_ROWS, PIECE_BYTES, TOO_MANY_ROWS } from './text.js';

const MAX_ROW_BYTES = 1024 * 1024;

/** Calls `visit` with each row below the header, blank ones apart. */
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
  const unused = [...headings.keys()].filter((position) => !used.includes(position));
  const ignored = new Set<number>();
  const fewest = Math.max(...used) + 1;
  const most = headings.findLastIndex(Boolean) + 1;
  let rows = 0;

  await forEachRecord(text, header, findings, (cells, line) => {
    const filled = cells.findLastIndex(Boolean) + 1;
    if (line === header.line || filled === 0) return;
    rows++;
    if (cells.length < fewest || filled > most) {
      const hint = filled > most ? ' Put quotes around a value that holds the separator.' : '';
      return findings.error(
        line,
        `The header has ${most} columns, and this row ${cells.length}.${hint}`,
      );
    }
    for (const position of unused) if (cells[position]) ignored.add(position);
    visit(
      new Row(
        line,
        used.map((position) => cells[position]!),
        columns,
      ),
    );
  });

  if (rows === 0) throw findings.refusal(header.line, 'There are no rows below the header.');
  if (text.toString('utf8', 0, header.offset).trim()) {
    findings.warn(1, `Skipped what stands above the header, which is on line ${header.line}.`);
  }
  const names = unused.filter((at) => ignored.has(at)).map((at) => headings[at] || `#${at + 1}`);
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
  const nextLine = (): number => header.line + filledLines + parser.info.empty_lines;
  const parser = parse({
    ...CSV_OPTIONS,
    delimiter: header.delimiter,
    relax_column_count: true,
    skip_empty_lines: true,
    max_record_size: MAX_ROW_BYTES,
    on_record: (cells, { lines, empty_lines, records }) => {
      if (records > MAX_ROWS + 1) throw findings.refusal(nextLine(), TOO_MANY_ROWS);
      visit(cells, nextLine());
      filledLines = lines - empty_lines;
      return null;
    },
  });
  try {
    await pipeline(piecesOf(text.subarray(header.offset)), parser.resume());
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw findings.refusal(
      nextLine(),
      error.code === 'CSV_MAX_RECORD_SIZE'
        ? 'This row is longer than 1 MB, or has a quote that is never closed.'
        : 'A quote in this row is not closed where its cell ends. Inside quotes, write " as "".',
    );
  }
}

async function* piecesOf(text: Buffer): AsyncGenerator<Buffer> {
  for (let start = 0; start < text.length; start += PIECE_BYTES) {
    yield text.subarray(start, start + PIECE_BYTES);
    await pace();
  }
}
