import type { Readable } from 'node:stream';
import { Problem } from '../../platform/problem.js';

export const MAX_FILE_BYTES = 50 * 1024 * 1024;

/** Reads a whole file. One that says it is too large is refused unread; any other, at the limit. */
export async function readUpload(
  source: Readable,
  declaredBytes: number,
  onBytes?: (bytes: number) => void,
): Promise<Buffer> {
  refuseAboveLimit(declaredBytes);
  const chunks: Buffer[] = [];
  let bytes = 0;
  // Destroying a request would close its connection before the refusal is sent.
  for await (const chunk of source.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    refuseAboveLimit(bytes);
    onBytes?.(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function refuseAboveLimit(bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw new Problem(413, 'body_too_large', 'An import may be 50 MB at most. Split the file.');
}
