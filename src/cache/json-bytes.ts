/** About the longest string that is made on the way. */
const PIECE_CHARACTERS = 1_000_000;

/**
 * The bytes of `JSON.stringify(value)`. A large value is written piece by piece into buffers, which
 * are outside the heap. As one string it would be on the heap twice, at up to two bytes a character.
 */
export function jsonBytes(value: unknown): Buffer {
  if (isSmall(value)) return Buffer.from(JSON.stringify(value));
  const buffers: Buffer[] = [];
  let text = '';
  writeInPieces(value, (piece) => {
    text += piece;
    if (text.length < PIECE_CHARACTERS) return;
    buffers.push(Buffer.from(text));
    text = '';
  });
  return Buffer.concat([...buffers, Buffer.from(text)]);
}

function writeInPieces(value: unknown, write: (piece: string) => void): void {
  if (!isContainer(value) || isSmall(value)) return write(JSON.stringify(value) ?? 'null');
  const isArray = Array.isArray(value);
  let separator = '';
  write(isArray ? '[' : '{');
  for (const [key, member] of Object.entries(value)) {
    if (member === undefined && !isArray) continue;
    write(isArray ? separator : `${separator}${JSON.stringify(key)}:`);
    writeInPieces(member, write);
    separator = ',';
  }
  write(isArray ? ']' : '}');
}

function isSmall(value: unknown): boolean {
  return roomAfter(value, PIECE_CHARACTERS) >= 0;
}

/** A rough count of characters, which stops as soon as there is no room left. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === 'string') return room - value.length;
  if (!isContainer(value)) return room - 8;
  for (const key in value) {
    room = roomAfter(value[key], room - key.length);
    if (room < 0) break;
  }
  return room;
}

/** An array or an object, unless it has a JSON form of its own, as a date does. */
function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !('toJSON' in value);
}
