import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Overload } from '../../platform/overload.js';
import { Problem } from '../../platform/problem.js';
import { MAX_FILE_BYTES, readUpload } from '../reading/upload.js';

/** One import runs at a time, so more files would only wait for their turn, and fill the memory. */
const MAX_HELD_BYTES = 3 * MAX_FILE_BYTES;

/** Receives the files of imports, and bounds the bytes that one replica holds of them. */
@Injectable()
export class Uploads {
  private heldBytes = 0;

  constructor(private readonly overload: Overload) {}

  /** The file counts as held from its first byte until `work` ends. */
  async withFile<T>(request: FastifyRequest, work: (file: Buffer) => Promise<T>): Promise<T> {
    let ownBytes = 0;
    const hold = (bytes: number): void => {
      if (this.heldBytes + bytes > MAX_HELD_BYTES) {
        this.overload.record('uploads_full');
        throw Problem.overloaded('Other large files are being imported. Try again after them.');
      }
      ownBytes += bytes;
      this.heldBytes += bytes;
    };
    try {
      return await work(await fileIn(request, hold));
    } finally {
      this.heldBytes -= ownBytes;
    }
  }
}

/** Clients label a CSV in many ways, so only the types that wrap it in something else are refused. */
async function fileIn(
  { headers, raw }: FastifyRequest,
  onBytes: (bytes: number) => void,
): Promise<Buffer> {
  if (/^(application\/json|multipart\/)/i.test(headers['content-type'] ?? '')) {
    const detail = 'Send the file itself as the body, with "Content-Type: text/csv".';
    throw new Problem(415, 'unsupported_media_type', detail);
  }
  try {
    return await readUpload(raw, Number(headers['content-length'] ?? 0), onBytes);
  } catch (error) {
    // The rest is read and dropped: a client that is still sending would miss the answer.
    raw.resume();
    throw error instanceof Problem ? error : Problem.invalid('body', 'ended before it was whole');
  }
}
