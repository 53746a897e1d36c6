import { MAX_LIST_LENGTH, MAX_VARIANTS } from '../../../../catalog/products/product.schemas.js';
import type { Header, Layout } from '../../../reading/header.js';
import type { Row } from '../../../reading/row.js';
import { readTable } from '../../../reading/table.js';
import type { Findings } from '../../findings.js';

export interface ReadContext {
  findings: Findings;
  /** For products that name none. */
  currency: string;
  roundPrices: boolean;
}

/** What the readers of all product files are given. */
export interface ProductTable<Field extends string> extends ReadContext {
  text: Buffer;
  header: Header;
  layout: Layout<Field>;
}

/** A table's rows, by number. A product's rows may stand anywhere, so all are kept, as strings. */
export class PackedRows<Field extends string> {
  private first?: Row<Field>;
  private readonly lines: number[] = [];
  private readonly cells: string[] = [];

  private constructor(private readonly findings: Findings) {}

  static async read<Field extends string>(
    { text, header, layout, findings }: ProductTable<Field>,
    visit: (row: Row<Field>, number: number) => void = () => undefined,
  ): Promise<PackedRows<Field>> {
    const rows = new PackedRows<Field>(findings);
    await readTable(text, header, layout, findings, (row) => {
      visit(row, rows.length);
      rows.first ??= row;
      rows.lines.push(row.line);
      rows.cells.push(row.pack());
    });
    // The readers ask the first row which columns there are.
    if (!rows.first) findings.refuseIfErrors();
    return rows;
  }

  get length(): number {
    return this.lines.length;
  }

  at(number: number): Row<Field> {
    return this.first!.unpack(this.lines[number]!, this.cells[number]!);
  }

  /** None if they are too many: a product's rows are read with no pause. */
  ofProduct(numbers: number[]): Row<Field>[] | undefined {
    if (numbers.length <= MAX_VARIANTS + MAX_LIST_LENGTH) return numbers.map((n) => this.at(n));
    const message = `A product may have ${MAX_VARIANTS} variants at most.`;
    return void this.findings.error(this.lines[numbers[0]!]!, message);
  }
}
