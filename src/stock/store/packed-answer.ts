import { promisify } from 'node:util';
import { brotliCompress, brotliDecompressSync, constants } from 'node:zlib';

// A packed answer is `{"packed":"<base64>"}`: still JSON, because version 0.1.0 parses every answer.
// Inside is a `Table` under Brotli. Packed answers are stored, so this format must stay readable.

type Line = Record<string, unknown>;

/** An answer with its lines by column, where like values stand together and compress well. */
interface Table {
  /** The answer, with an empty list in place of its `items`. */
  rest: object;
  /** The distinct lists of field names, and for each line the number of its list. */
  layouts: string[][];
  layoutOfLine: number[];
  columns: Record<string, unknown[]>;
  /** How many characters each SKU shares with the one before. Its column has only the others. */
  shared: number[];
}

/** Fields that are stored as the difference from what the line's level predicts, most often 0. */
const PREDICTED: Record<string, (onHand: number, reserved: number) => number> = {
  available: (onHand, reserved) => onHand - reserved,
  expectedOnHand: (onHand) => onHand,
};

const PACKED_START = '{"packed":';
const compress = promisify(brotliCompress);

export const isPacked = (stored: string): boolean => stored.startsWith(PACKED_START);

/** The answer that a receipt stores, packed or not. */
export function readAnswer(stored: string): object {
  if (!isPacked(stored)) return JSON.parse(stored) as object;
  const { packed } = JSON.parse(stored) as { packed: string };
  const table = brotliDecompressSync(Buffer.from(packed, 'base64')).toString();
  return fromTable(JSON.parse(table) as Table);
}

/** Throws unless the result reads back as exactly the same text. */
export async function packAnswer(stored: string): Promise<string> {
  const table = JSON.stringify(toTable(JSON.parse(stored) as { items: Line[] }));
  const bytes = await compress(table, { params: { [constants.BROTLI_PARAM_QUALITY]: 10 } });
  const packed = JSON.stringify({ packed: bytes.toString('base64') });
  if (JSON.stringify(readAnswer(packed)) === stored) return packed;
  throw new Error('The answer would not read back the same');
}

function toTable(answer: { items: Line[] }): Table {
  const rest = { ...answer, items: [] };
  const table: Table = { rest, layouts: [], layoutOfLine: [], columns: {}, shared: [] };
  let previousSku = '';
  for (const line of answer.items) {
    const names = Object.keys(line);
    const known = table.layouts.findIndex((layout) => layout.join() === names.join());
    table.layoutOfLine.push(known >= 0 ? known : table.layouts.push(names) - 1);

    const sku = line.sku as string;
    const shared = sharedLength(previousSku, sku);
    table.shared.push(shared);
    previousSku = sku;

    const stored = withPredictions({ ...line, sku: sku.slice(shared) }, -1);
    for (const name of names) (table.columns[name] ??= []).push(stored[name]);
  }
  return table;
}

function fromTable({ rest, layouts, layoutOfLine, columns, shared }: Table): object {
  const values = new Map(Object.entries(columns).map(([name, column]) => [name, column.values()]));
  let sku = '';
  const items = layoutOfLine.map((layout, at) => {
    const line: Line = {};
    for (const name of layouts[layout]!) line[name] = values.get(name)!.next().value;
    sku = sku.slice(0, shared[at]) + (line.sku as string);
    return withPredictions({ ...line, sku }, +1);
  });
  return { ...rest, items };
}

/** Subtracts the predictions from a line's fields, or adds them back. */
function withPredictions(line: Line, sign: 1 | -1): Line {
  for (const [name, predict] of Object.entries(PREDICTED)) {
    const value = line[name];
    if (typeof value !== 'number') continue;
    line[name] = value + sign * predict(line.onHand as number, line.reserved as number);
  }
  return line;
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
