import { isUtf8 } from 'node:buffer';
import type { Findings } from '../import/findings.js';
import { pace } from '../import/pace.js';

/** Bounds the memory that a file of very short rows can take. */
export const MAX_ROWS = 500_000;
export const TOO_MANY_ROWS = 'A file may have 500,000 rows at most. Split it.';
export const PIECE_BYTES = 64 * 1024;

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
  const decoder = new TextDecoder();
  const pieces: Buffer[] = [];
  for (let start = 0, end; start < file.length; start = end) {
    end = start + PIECE_BYTES;
    if (file[end] === LF) end++;
    const piece = decoder.decode(file.subarray(start, end), { stream: end < file.length });
    pieces.push(Buffer.from(piece.replace(/\r\n?/g, '\n')));
    await pace();
  }
  const text = Buffer.concat(pieces);

  // One error is enough: saving the file again cures every line.
  const [mark, fault] = isUtf8(file)
    ? ['\0', 'Text cannot hold a NUL character.']
    : ['\uFFFD', 'This is not UTF-8 text.'];
  const offset = text.indexOf(mark);
  if (offset < 0) return text;
  throw findings.refusal(lineAt(text, offset), `${fault} Save the file as "CSV UTF-8".`);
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

function lineAt(text: Buffer, offset: number): number {
  let line = 1;
  for (let at = 0; at < offset; at++) if (text[at] === LF) line++;
  return line;
}
