import { hash } from 'node:crypto';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';

/** Below this, gzip saves less than a packet. */
const MIN_GZIP_BYTES = 1024;
const NULL = Buffer.from('null');

/** A JSON response, ready to send: a hit neither parses, serialises, hashes nor compresses. */
export class Payload {
  readonly body: Buffer;
  /** From the content, so every replica gives the same one. */
  readonly etag: string;
  gzip?: Buffer;

  constructor(json: Buffer) {
    this.body = ownCopy(json);
    this.etag = `"${hash('sha256', json, 'base64url').slice(0, 22)}"`;
  }

  get isNull(): boolean {
    return this.body.equals(NULL);
  }

  async compress(): Promise<void> {
    if (this.body.length >= MIN_GZIP_BYTES) this.gzip = ownCopy(await promisify(gzip)(this.body));
  }
}

/** Node cuts small buffers from shared slabs; one kept slice would pin its whole slab. */
function ownCopy(bytes: Buffer): Buffer {
  if (bytes.length === bytes.buffer.byteLength) return bytes;
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  bytes.copy(copy);
  return copy;
}
