import { CsvError, Parser } from 'csv-parse';
import { pipeline } from 'node:stream/promises';
import type { Findings } from '../import/findings.js';
import { pace } from '../pace.js';
import { CSV_OPTIONS, type Header } from './header.js';
import { MAX_ROWS, PIECE_BYTES, TOO_MANY_ROWS } from './text.js';

/** Room for the longest description beside the most metadata. */
const MAX_ROW_BYTES = 4 * 1024 * 1024;
const ROW_TOO_LONG = 'This row is longer than 4 MB, or has a quote that is never closed.';
const BAD_QUOTE =
  'A quote in this row is not closed where its cell ends. Inside quotes, write " as "".';

/** `line` is where the record begins: a cell may span lines. */
type Visit = (cells: string[], line: number) => void;

/**
 * Hands over each record as it is parsed. The option `on_record` does that too, but it copies all
 * of the parser's state for each record, which takes longer than the parsing.
 */
class RecordParser extends Parser {
  /** Up to the end of the last record. */
  bytesDone = 0;
  private filledLines = 0;

  constructor(
    private readonly header: Header,
    private readonly visit: Visit,
  ) {
    const { delimiter } = header;
    super({ ...CSV_OPTIONS, delimiter, relax_column_count: true, skip_empty_lines: true });
  }

  get nextLine(): number {
    return this.header.line + this.filledLines + this.info.empty_lines;
  }

  override push(cells: string[] | null): boolean {
    if (cells === null || this.destroyed) return super.push(null);
    try {
      this.visit(cells, this.nextLine);
    } catch (error) {
      this.destroy(error as Error);
    }
    this.filledLines = this.info.lines - this.info.empty_lines;
    this.bytesDone = this.info.bytes;
    return true;
  }
}

/** Parses from the header on, in pieces. The first record is the header itself. */
export async function forEachRecord(
  text: Buffer,
  header: Header,
  findings: Findings,
  visit: Visit,
): Promise<void> {
  let records = 0;
  const parser = new RecordParser(header, (cells, line) => {
    if (records++ > MAX_ROWS) throw findings.refusal(line, TOO_MANY_ROWS);
    visit(cells, line);
  });
  async function* pieces(): AsyncGenerator<Buffer> {
    const body = text.subarray(header.offset);
    for (let start = 0; start < body.length; start += PIECE_BYTES) {
      // The parser's own limit does not count separators, each of which costs it a cell.
      if (start - parser.bytesDone > MAX_ROW_BYTES) {
        throw findings.refusal(parser.nextLine, ROW_TOO_LONG);
      }
      yield body.subarray(start, start + PIECE_BYTES);
      await pace();
    }
  }
  try {
    await pipeline(pieces, parser.resume());
  } catch (error) {
    throw error instanceof CsvError ? findings.refusal(parser.nextLine, BAD_QUOTE) : error;
  }
}
