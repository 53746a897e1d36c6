import { setImmediate as nextTurn } from 'node:timers/promises';

/** Up to here, one call is quickest. Escapes can make six characters of one: under 100 MB. */
const WHOLE_CHARACTERS = 8_000_000;
const PIECE_CHARACTERS = 250_000;

/** The bytes of `JSON.stringify(value)`, for a value that may be very large. */
export async function jsonBytes(value: unknown): Promise<Buffer> {
  const isSmall = roomAfter(value, WHOLE_CHARACTERS) >= 0;
  return isSmall ? Buffer.from(JSON.stringify(value)) : inPieces(value, PIECE_CHARACTERS);
}

/**
 * Writes into buffers, which are outside the heap, and lets other requests run in between. As one
 * string, the value would be on the heap twice, at up to two bytes a character.
 */
export async function inPieces(value: unknown, pieceCharacters: number): Promise<Buffer> {
  const buffers: Buffer[] = [];
  let text = '';
  for (const piece of piecesOf(value, pieceCharacters)) {
    text += piece;
    if (text.length < pieceCharacters) continue;
    buffers.push(Buffer.from(text));
    text = '';
    await nextTurn();
  }
  return Buffer.concat([...buffers, Buffer.from(text)]);
}

function* piecesOf(value: unknown, limit: number): Generator<string> {
  if (!isContainer(value) || roomAfter(value, limit) >= 0) {
    yield JSON.stringify(value) ?? 'null';
    return;
  }
  const isArray = Array.isArray(value);
  let separator = '';
  yield isArray ? '[' : '{';
  for (const [key, member] of Object.entries(value)) {
    if (member === undefined && !isArray) continue;
    yield isArray ? separator : `${separator}${JSON.stringify(key)}:`;
    yield* piecesOf(member, limit);
    separator = ',';
  }
  yield isArray ? ']' : '}';
}

/** Takes the lengths of a value's keys and strings from `room`, until there is none left. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === 'string') return room - value.length;
  if (room < 0 || typeof value !== 'object') return room - 1;
  if (Array.isArray(value)) {
    for (const member of value) room = roomAfter(member, room);
  } else {
    const members = value as Record<string, unknown>;
    for (const key in members) room = roomAfter(members[key], room - key.length);
  }
  return room;
}

/** An array or an object, unless it has a JSON form of its own, as a date does. */
function isContainer(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !('toJSON' in value);
}
