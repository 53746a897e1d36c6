import type { Findings } from '../import/findings.js';
import type { Header } from './header.js';

/** Whether a price and the next cell could be `12,50` or `1,250.00` with no quotes around it. */
function mayHoldSplitPrice(cells: string[], { headings, delimiter }: Header): boolean {
  const isSplit = (at: number): boolean =>
    /^\D*\d+,\d{1,3}(\.\d+)?$/.test(`${cells[at]}${delimiter}${cells[at + 1]}`);
  return headings.some((heading, at) => /price/i.test(heading) && isSplit(at));
}

/**
 * Reports rows with too many or too few cells. A blank extra cell may be the last of a row that an
 * unquoted `12,50` has shifted. So it passes only if every row has it, and one cannot be such a row.
 */
export class RowLengths {
  private readonly padded: [line: number, length: number][] = [];
  private readonly lengths = new Set<number>();
  private oneIsNotShifted = false;

  constructor(
    private readonly header: Header,
    private readonly fewest: number,
    private readonly findings: Findings,
  ) {}

  /** Whether the row can be read. */
  admit(cells: string[], line: number): boolean {
    const { headings } = this.header;
    const { length } = cells;
    this.lengths.add(length);
    if (length >= this.fewest && length <= headings.length) return true;
    if (length < this.fewest || cells.slice(headings.length).some(Boolean)) {
      this.report(line, length);
      return false;
    }
    this.padded.push([line, length]);
    this.oneIsNotShifted ||= !mayHoldSplitPrice(cells, this.header);
    return true;
  }

  /** Call this after the last row. */
  reportBlankExtraCells(): void {
    if (this.lengths.size === 1 && this.oneIsNotShifted) return;
    for (const [line, length] of this.padded) this.report(line, length);
  }

  private report(line: number, length: number): void {
    const columns = this.header.headings.length;
    const hint = length > columns ? ' Put quotes around a value that holds the separator.' : '';
    this.findings.error(line, `The header has ${columns} columns, and this row ${length}.${hint}`);
  }
}
