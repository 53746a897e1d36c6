import { quoteAll, type Findings } from '../import/findings.js';
import { locateColumns, type Header, type Layout } from './header.js';
import { forEachRecord } from './records.js';
import { RowLengths } from './row-lengths.js';
import { Row, type Columns } from './row.js';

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
  const unused = [...headings.keys()].filter((position) => !used.includes(position));
  const isFilled: boolean[] = [];
  const lengths = new RowLengths(header, layout.shortRows ? 0 : Math.max(...used) + 1, findings);
  let first: string[] | undefined;
  let rows = 0;

  await forEachRecord(text, header, findings, (cells, line) => {
    // The header comes again wherever two exports were joined, each perhaps with its BOM.
    const asHeader = (first ??= cells);
    if (cells.every((cell, at) => cell.trim() === asHeader[at]?.trim())) return;
    if (!cells.some(Boolean)) return;
    rows++;
    if (!lengths.admit(cells, line)) return;
    for (const position of unused) if (cells[position]) isFilled[position] = true;
    const kept = used.map((position) => cells[position]?.trim() ?? '');
    visit(new Row(line, kept, columns));
  });

  lengths.reportBlankExtraCells();
  if (rows === 0) throw findings.refusal(header.line, 'There are no rows below the header.');
  if (text.toString('utf8', 0, header.offset).trim()) {
    findings.warn(1, `Skipped what stands above the header, which is on line ${header.line}.`);
  }
  const names = unused.filter((at) => isFilled[at]).map((at) => headings[at] || `#${at + 1}`);
  if (names.length > 0) findings.warn(header.line, `Ignored columns: ${quoteAll(names)}.`);
}
