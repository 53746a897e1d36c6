import { isAscii, isUtf8 } from 'node:buffer';
import { quote, type Findings } from '../import/findings.js';
import { pace } from '../pace.js';

/** Bounds the memory that a file of very short rows can take. */
export const MAX_ROWS = 500_000;
export const TOO_MANY_ROWS = 'A file may have 500,000 rows at most. Split it.';
export const PIECE_BYTES = 64 * 1024;

const LF = 10;
const HOW_TO_NAME_ENCODING =
  'Save the file as "CSV UTF-8", or name its encoding, such as windows-1252, gbk or utf-16le: send "Content-Type: text/csv; charset=windows-1252", or pass --encoding windows-1252.';

export interface Line {
  /** Counting from 1. */
  number: number;
  /** Where it starts in the file, in bytes. */
  offset: number;
  bytes: Buffer;
}

/** The file as UTF-8, with no BOM and with `\n` for every line end. */
export async function plainText(
  file: Buffer,
  findings: Findings,
  label = 'utf-8',
): Promise<Buffer> {
  // Clients send labels such as `charset=binary`, which name no encoding.
  const encoding = encodingOf(label) ?? 'utf-8';
  if (!encodingOf(label))
    findings.warn(1, `${quote(label)} is no known encoding, so UTF-8 is used.`);
  if (encoding !== 'utf-8' && !isAscii(file) && isUtf8(file)) {
    findings.warn(1, `The file is read as ${label}, as asked, but it looks like UTF-8.`);
  }
  const text = await decode(file, encoding);

  // The decoder puts U+FFFD for what it cannot read. Valid UTF-8 may hold that character itself.
  const unreadable = encoding === 'utf-8' && isUtf8(file) ? -1 : text.indexOf('\uFFFD');
  const offset = unreadable < 0 ? text.indexOf('\0') : unreadable;
  if (offset < 0) return text;
  // One error is enough: the right encoding cures every line.
  const fault =
    unreadable < 0
      ? 'Text cannot hold a NUL character.'
      : `This is not ${encoding.toUpperCase()} text.`;
  throw findings.refusal(lineAt(text, offset), `${fault} ${HOW_TO_NAME_ENCODING}`);
}

/** The standard name for a label such as `latin1`, if it is one. */
export function encodingOf(label: string): string | undefined {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}

async function decode(file: Buffer, encoding: string): Promise<Buffer> {
  const decoder = new TextDecoder(encoding);
  const pieces: Buffer[] = [];
  let endedInReturn = false;
  for (let start = 0; start < file.length; start += PIECE_BYTES) {
    // Without `stream`, some versions of Node read windows-1252 as Latin-1, and lose the euro sign.
    const piece = decoder.decode(file.subarray(start, start + PIECE_BYTES), { stream: true });
    const rest = endedInReturn && piece.startsWith('\n') ? piece.slice(1) : piece;
    pieces.push(Buffer.from(rest.replace(/\r\n?/g, '\n')));
    endedInReturn = piece.endsWith('\r');
    await pace();
  }
  return Buffer.concat([...pieces, Buffer.from(decoder.decode())]);
}

/** Every line that is not empty. */
export function* linesOf(text: Buffer): Generator<Line> {
  for (let offset = 0, number = 1; offset < text.length; offset++, number++) {
    if (text[offset] === LF) continue;
    const found = text.indexOf(LF, offset);
    const end = found < 0 ? text.length : found;
    yield { number, offset, bytes: text.subarray(offset, end) };
    offset = end;
  }
}

/** A name or a code: what looks the same on screen must compare equal. */
export function oneLine(value: string): string {
  return /[^ -~]/.test(value) ? value.replace(/[\t\n\u00A0]/g, ' ').normalize() : value;
}

function lineAt(text: Buffer, offset: number): number {
  let line = 1;
  for (let at = 0; at < offset; at++) if (text[at] === LF) line++;
  return line;
}
