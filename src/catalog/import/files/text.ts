import { isUtf8 } from 'node:buffer';
import type { Findings } from '../findings.js';
import { pace } from '../pace.js';

/** Bounds the memory that a file of very short rows can take. */
export const MAX_ROWS = 500_000;
export const TOO_MANY_ROWS = 'A file may have 500,000 rows at most. Split it.';
export const PIECE_BYTES = 64 * 1024;

const NOT_UTF8 = 'This is not UTF-8 text. Save the file as "CSV UTF-8".';
const BOM = Buffer.from('\uFEFF');
const LF = 10;

export interface Line {
  /** Counting from 1. */
  number: number;
  /** Where it starts in the file, in bytes. */
  offset: number;
  bytes: Buffer;
}

/** Checks that the file is UTF-8, and returns it with no BOM and with `\n` for every line end. */
export async function plainText(file: Buffer, findings: Findings): Promise<Buffer> {
  const text = await withUnixLineEnds(BOM.equals(file.subarray(0, 3)) ? file.subarray(3) : file);
  if (isText(text)) return text;
  for (const { number, bytes } of linesOf(text)) {
    // A workbook or UTF-16 is wrong on every line, which is worth saying once.
    if (number === 1 && bytes.includes(0)) throw findings.refusal(1, NOT_UTF8);
    if (!isUtf8(bytes)) findings.error(number, NOT_UTF8);
    else if (bytes.includes(0)) findings.error(number, 'Text cannot hold a NUL character.');
    await pace();
  }
  findings.refuseIfErrors();
  return text;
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
  return value.replace(/[\t\n\u00A0]/g, ' ').normalize();
}

const isText = (bytes: Buffer): boolean => isUtf8(bytes) && !bytes.includes(0);

async function withUnixLineEnds(file: Buffer): Promise<Buffer> {
  if (!file.includes('\r')) return file;
  const text = Buffer.alloc(file.length);
  let length = 0;
  for (let start = 0, end; start < file.length; start = end) {
    end = start + PIECE_BYTES;
    if (file[end] === LF) end++;
    // latin1 maps bytes to characters one to one, so a piece may end inside a character.
    length += text.write(
      file.toString('latin1', start, end).replace(/\r\n?/g, '\n'),
      length,
      'latin1',
    );
    await pace();
  }
  return text.subarray(0, length);
}
