const TIMEOUT_MS = 10_000;

/** What an answer's `Cache-Status` says, in words. */
export const SOURCES = {
  'detail=memory': 'from memory',
  'detail=redis': 'from Redis',
  collapsed: 'shared a load',
  stored: 'from the database',
  'detail=stale': 'last good copy',
};

/** Calls the service, past the browser's cache. A refusal throws its `detail`, with its `status`. */
export async function call(path, { token, body } = {}) {
  const response = await fetch(path, {
    method: body ? 'POST' : 'GET',
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
    },
    body: JSON.stringify(body),
    cache: 'no-store',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error('The service does not answer.');
  });
  const { ok, status, headers } = response;
  if (!ok) {
    const problem = await response.json().catch(() => ({}));
    throw Object.assign(new Error(problem.detail ?? `The answer was ${status}.`), { status });
  }
  return {
    body: await response.json(),
    replica: headers.get('x-replica'),
    source: SOURCES[headers.get('cache-status')?.split('; ').at(-1)],
  };
}

/** Who answered and from where, as the text and the tone of a status line. */
export function origin({ replica, source }) {
  const tone = source === SOURCES['detail=stale'] ? 'warning' : '';
  return [[replica, source].filter(Boolean).join(' · '), tone];
}
