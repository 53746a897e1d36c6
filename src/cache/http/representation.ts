import { negotiate } from '@fastify/accept-negotiator';
import type { IncomingHttpHeaders } from 'node:http';
import type { Source } from '../cached.js';
import type { Payload } from '../payload.js';

/** RFC 9211. */
const CACHE_STATUS: Record<Source, string> = {
  memory: 'catalog-service; hit; detail=memory',
  shared: 'catalog-service; hit; detail=redis',
  database: 'catalog-service; fwd=miss; stored',
  joined: 'catalog-service; fwd=miss; collapsed',
  stale: 'catalog-service; hit; detail=stale',
};

export interface Representation {
  status: 200 | 304;
  headers: Record<string, string | number>;
  body?: Buffer;
}

/** Picks among a payload's ready forms: plain, gzip, or "you have it already". */
export function represent(
  payload: Payload,
  source: Source,
  request: IncomingHttpHeaders,
  vary: string,
): Representation {
  const gzip = payload.gzip && acceptsGzip(request['accept-encoding']) ? payload.gzip : undefined;
  const headers: Representation['headers'] = {
    // A strong ETag names exact bytes, so the compressed form gets the weak one.
    etag: gzip ? `W/${payload.etag}` : payload.etag,
    'cache-status': CACHE_STATUS[source],
    vary,
  };
  const known = request['if-none-match'];
  if (known === '*' || known?.includes(payload.etag)) return { status: 304, headers };

  const body = gzip ?? payload.body;
  headers['content-type'] = 'application/json; charset=utf-8';
  headers['content-length'] = body.length;
  if (gzip) headers['content-encoding'] = 'gzip';
  return { status: 200, headers, body };
}

/** Nearly all clients send the same header, so the last verdict saves parsing it. */
let last = { header: '', acceptsGzip: false };

function acceptsGzip(header = ''): boolean {
  if (header === '') return false;
  if (header !== last.header) {
    last = { header, acceptsGzip: negotiate(header, ['gzip', 'identity']) === 'gzip' };
  }
  return last.acceptsGzip;
}
