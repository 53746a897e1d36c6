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

/** Browsers and CDNs may keep a public answer, but must ask before each use: a 304 is cheap. */
export const PUBLIC_CACHE_CONTROL = 'public, no-cache';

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

function acceptsGzip(header: string | undefined): boolean {
  return header !== undefined && negotiate(header, ['gzip', 'identity']) === 'gzip';
}
