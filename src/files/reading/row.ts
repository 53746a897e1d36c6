import { z } from 'zod';
import { quote, type Findings } from '../import/findings.js';
import { exactValue, parseJson, withoutFormulaMarks } from './marks.js';
import { readNumber } from './numbers.js';
import { oneLine } from './text.js';

/** What the rows of one table share. */
export interface Columns {
  /** Where a row keeps each field that the file has. */
  slots: Map<string, number>;
  /** By slot, as the file spells them. */
  headings: string[];
  delimiter: string;
  findings: Findings;
}

/** No file holds this character. */
const BETWEEN_CELLS = '\0';
const MAY_BE_MARKED = /^['=]/;
/** Nearly every cell: ASCII on one line, with no mark. */
const PLAIN = /^(?!['=])[ -~]*$/;

const compiledSchemas = new WeakMap<z.ZodType, z.ZodType>();

/** A large file checks a million cells against a dozen schemas. */
function compiled<T>(schema: z.ZodType<T>): z.ZodType<T> {
  if (!compiledSchemas.has(schema)) compiledSchemas.set(schema, z.compile(schema));
  return compiledSchemas.get(schema) as z.ZodType<T>;
}

export const YES_OR_NO: Record<string, boolean> = {
  true: true,
  false: false,
  yes: true,
  no: false,
  y: true,
  n: false,
  1: true,
  0: false,
};

/**
 * One row, read by field. A cell that cannot be read is reported as an error and read as blank, so
 * that the rest of the file is still checked. An absent column reads as blank too.
 */
export class Row<Field extends string> {
  constructor(
    readonly line: number,
    private readonly cells: string[],
    private readonly columns: Columns,
  ) {}

  has(field: Field): boolean {
    return this.columns.slots.has(field);
  }

  /** As the file spells it. */
  heading(field: Field): string {
    return this.columns.headings[this.columns.slots.get(field) ?? -1] ?? field;
  }

  /** The cells as one string, which takes a fraction of their memory. */
  pack(): string {
    return this.cells.join(BETWEEN_CELLS);
  }

  /** Another row of the same table, from what its `pack` gave. */
  unpack(line: number, packed: string): Row<Field> {
    return new Row(line, packed.split(BETWEEN_CELLS), this.columns);
  }

  /** Without the marks that marks.ts describes. */
  raw(field: Field): string {
    const cell = this.cell(field);
    if (!MAY_BE_MARKED.test(cell)) return cell;
    const exact = exactValue(cell);
    return typeof exact === 'string' ? exact : withoutFormulaMarks(cell);
  }

  text(field: Field): string {
    const cell = this.cell(field);
    if (PLAIN.test(cell)) return cell;
    return this.isExact(field) ? this.raw(field) : oneLine(this.raw(field));
  }

  /** In a code or a number, any leading apostrophe is a text mark. In `'90s Jacket` it is not. */
  code(field: Field): string {
    const cell = this.text(field);
    return cell.startsWith("'") && !this.isExact(field) ? cell.slice(1) : cell;
  }

  /** The value must be taken as it is, also if it is empty. */
  isExact(field: Field): boolean {
    return exactValue(this.cell(field)) !== undefined;
  }

  /** The value of an exact cell, such as a list. An ordinary cell gives `undefined`. */
  exact<T>(field: Field, schema: z.ZodType<T>): T | undefined {
    const value = exactValue(this.cell(field));
    return value === undefined ? undefined : this.check(field, schema, value);
  }

  json<T>(field: Field, schema: z.ZodType<T>): T | undefined {
    const cell = this.cell(field);
    if (!cell) return undefined;
    const value = parseJson(cell);
    return value === undefined
      ? this.error(field, 'is not JSON')
      : this.check(field, schema, value);
  }

  /** A word or a number that is only compared: `TRUE` is `true`, and `1.0` is `1`. */
  keyword(field: Field): string {
    const cell = this.code(field).toLowerCase();
    const reading = /^\d*$|^[a-z]/.test(cell) ? undefined : readNumber(cell, {});
    return reading && 'plain' in reading ? reading.plain : cell;
  }

  integer(field: Field, schema: z.ZodType<number>): number | undefined {
    const cell = this.code(field);
    if (!cell) return undefined;
    // Spreadsheets that write decimal commas separate their columns with something else.
    const reading = readNumber(cell, this.columns.delimiter === ',' ? { ',': 'thousands' } : {});
    if ('fault' in reading) return this.error(field, reading.fault);
    if (reading.plain.includes('.')) return this.error(field, 'is not a whole number');
    return this.check(field, schema, Number(reading.plain));
  }

  choice<T>(field: Field, choices: Record<string, T>): T | undefined {
    const cell = this.keyword(field);
    if (Object.hasOwn(choices, cell)) return choices[cell];
    return cell ? this.error(field, `is not one of ${Object.keys(choices).join(', ')}`) : undefined;
  }

  /** Holds a value from this field to the rule that the API has for it. */
  check<T>(field: Field, schema: z.ZodType<T>, value: unknown): T | undefined {
    const { data, error } = compiled(schema).safeParse(value);
    return error ? this.error(field, error.issues[0]!.message) : data;
  }

  error(field: Field, fault: string): undefined {
    this.columns.findings.error(this.line, this.describe(field, fault));
  }

  warn(field: Field, remark: string): undefined {
    this.columns.findings.warn(this.line, this.describe(field, remark));
  }

  private cell(field: Field): string {
    const slot = this.columns.slots.get(field);
    return slot === undefined ? '' : this.cells[slot]!;
  }

  private describe(field: Field, predicate: string): string {
    const cell = this.raw(field);
    // Zod's own messages are sentences, and ours are predicates.
    const joint = /^[A-Z]/.test(predicate) ? ': ' : ' ';
    return `${this.heading(field)}${cell && ` ${quote(cell)}`}${joint}${predicate}.`;
  }
}
