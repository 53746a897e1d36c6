import { noteServiceTime } from './clock.js';
import { session } from './session.js';

/** Longer than the proxy waits for a frozen replica before it tries another. */
const TIMEOUT_MS = 15_000;
/** These get no token. */
const PUBLIC_READS = /^(search|products|categories|availability|flash-sales|index)\b/;
/** The service takes 200 SKUs in one query, and many proxies a URL of 8 KB. */
const BATCH = { skus: 200, characters: 7000 };

/** What an answer's `Cache-Status` says, in words. */
export const SOURCES = {
  'detail=memory': 'from memory',
  'detail=redis': 'from Redis',
  'detail=index': 'from the search index',
  collapsed: 'shared a load',
  stored: 'from the database',
  'detail=stale': 'last good copy',
};

/** The service's problem+json. `status` is undefined if no whole answer came. */
class ApiError extends Error {
  constructor({ detail = 'The service does not answer.', status, code, errors = [] } = {}) {
    super(detail);
    Object.assign(this, { status, code, errors });
  }

  /** Whether the fault is with the service or the way to it, rather than with the request. */
  get isOutage() {
    return this.status === undefined || this.status >= 500;
  }
}

function noAnswer() {
  throw new ApiError();
}

/**
 * Calls the service, and throws an `ApiError` unless it succeeds. The browser may keep an answer,
 * but asks each time with `If-None-Match` whether it is still current.
 */
export async function call(path, options = {}) {
  const { method = 'GET', json, file, read = 'json', cache = 'no-cache' } = options;
  const { signal = AbortSignal.timeout(TIMEOUT_MS) } = options;
  const isPublic = method === 'GET' && PUBLIC_READS.test(path);
  const token = isPublic ? undefined : (options.token ?? session.get().token);
  const response = await fetch(path, {
    method,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(json && { 'content-type': 'application/json' }),
    },
    body: file ?? JSON.stringify(json),
    cache,
    signal,
  }).catch(noAnswer);

  const { ok, status, headers } = response;
  noteServiceTime(headers.get('date'));
  if (status === 401 && token && token === session.get().token) {
    session.set({ refusal: 'The token is no longer valid.' });
  }
  if (!ok) {
    // A proxy's own error page is no JSON.
    const problem = await response.json().catch(() => ({ detail: `The answer was ${status}.` }));
    throw new ApiError({ ...problem, status });
  }
  return {
    body: status === 204 ? undefined : await response[read]().catch(noAnswer),
    replica: headers.get('x-replica'),
    source: SOURCES[headers.get('cache-status')?.split('; ').at(-1)],
  };
}

/** Reads some paths, one after the other, until `signal` or the time limit ends it. */
export async function callEach(paths, { signal, cache }) {
  const answers = [];
  for (const path of paths) {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
    answers.push(await call(path, { signal: limited, cache }));
  }
  return answers;
}

/** Adds a query. A list repeats its name, and an empty value is left out. */
export function withQuery(path, parameters) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) if ((value ?? '') !== '') query.append(name, value);
  }
  return query.size > 0 ? `${path}?${query}` : path;
}

/** As many paths as it takes to ask about all of these SKUs. */
export function pathsForSkus(path, skus, parameters = {}) {
  const batches = [];
  let room = 0;
  for (const sku of skus) {
    const { length } = withQuery('', { sku });
    if (length > room || batches.at(-1).length === BATCH.skus) {
      batches.push([]);
      room = BATCH.characters;
    }
    batches.at(-1).push(sku);
    room -= length;
  }
  return batches.map((sku) => withQuery(path, { ...parameters, sku }));
}
