import { hash } from 'node:crypto';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';

/** Below this, gzip saves less than a packet. */
const MIN_GZIP_BYTES = 1024;
const NULL = Buffer.from('null');
/** An estimate of what objects take, for each byte of their JSON. */
const PARSED_SIZE_FACTOR = 2;

/** What a reader wants: a plain value, or the bytes of an HTTP response. */
export type Form = 'value' | 'response';

/** A value's JSON, ready to use: a hit neither parses, serialises, hashes nor compresses. */
export class Payload {
  readonly body: Buffer;
  /** From the content, so every replica gives the same one. */
  readonly etag: string;
  readonly isNull: boolean;
  gzip?: Buffer;
  private parsed: unknown;

  constructor(json: Buffer) {
    this.body = ownCopy(json);
    this.etag = `"${hash('sha256', json, 'base64url').slice(0, 22)}"`;
    this.isNull = json.equals(NULL);
  }

  /** Parsed once and shared by all callers, so it is frozen at every depth. */
  get value(): unknown {
    return (this.parsed ??= this.isNull ? null : deepFreeze(JSON.parse(this.body.toString())));
  }

  /** The memory that it takes, in all the forms that it has so far. */
  get bytes(): number {
    const parsedBytes = this.parsed === undefined ? 0 : PARSED_SIZE_FACTOR * this.body.length;
    return this.body.length + (this.gzip?.length ?? 0) + parsedBytes;
  }

  /** Does once, ahead of all hits, the work that readers of this form need. */
  async prepare(form: Form): Promise<void> {
    if (form === 'value') return void this.value;
    if (this.body.length >= MIN_GZIP_BYTES) this.gzip = ownCopy(await promisify(gzip)(this.body));
  }
}

function deepFreeze(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  for (const member of Object.values(value)) deepFreeze(member);
  return Object.freeze(value);
}

/** Node cuts small buffers from shared slabs; one kept slice would pin its whole slab. */
function ownCopy(bytes: Buffer): Buffer {
  if (bytes.length === bytes.buffer.byteLength) return bytes;
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  bytes.copy(copy);
  return copy;
}
