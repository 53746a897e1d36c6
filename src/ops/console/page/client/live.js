import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { SOURCES } from './api.js';
import { poll } from './poll.js';
import { createStore } from './store.js';

/** Every live read on the screen, by its id, so that the frame can say how they all stand. */
export const liveReads = createStore({});
let lastId = 0;

/**
 * Keeps reading a path, and renders the component with each answer. For a list of paths, `data` is
 * a list of bodies. Without a path it reads nothing.
 *
 * `state` is one of:
 * - `loading`: `data`, if any, belongs to the path before
 * - `live`
 * - `refused`: `error` says why, such as a 404
 * - `stale`: the service gave its last good copy
 * - `late`, `cut off`: no answer yet, or `error`. `data`, if any, is from the time `at`.
 */
export function useLive(path, { everyMs = 2000 } = {}) {
  const paths = [path || []].flat();
  const key = paths.join(' ');
  const [last, setLast] = useState({});
  const [restarts, setRestarts] = useState(0);

  useEffect(() => {
    if (!key) return setLast({});
    return poll(paths, everyMs, (outcome) => setLast((last) => advance(last, key, outcome)));
  }, [key, everyMs, restarts]);

  const { answers, error, at, state } =
    last.key === key ? last : { answers: key ? last.answers : undefined, state: 'loading' };
  useReport(key ? { state, error, at } : undefined);

  const bodies = answers?.map(({ body }) => body);
  return {
    state,
    error,
    at,
    data: Array.isArray(path) ? bodies : bodies?.[0],
    origin: answers && originOf(answers[0]),
    /** Reads again now, as after a write. */
    refresh: () => setRestarts((count) => count + 1),
  };
}

export const isOutdated = ({ state }) => ['stale', 'late', 'cut off'].includes(state);

const originOf = ({ replica, source }) => `answered by ${replica}${source ? `, ${source}` : ''}`;

function advance(last, key, { answers, error, isLate }) {
  if (answers) {
    const isStale = answers.some(({ source }) => source === SOURCES['detail=stale']);
    return { key, answers, at: Date.now(), state: isStale ? 'stale' : 'live' };
  }
  // An old answer is still worth showing in an outage, but only under the path that gave it.
  const kept = last.key === key ? last : { key };
  if (isLate) return kept.state === 'cut off' ? kept : { ...kept, state: 'late' };
  return error.isOutage ? { ...kept, error, state: 'cut off' } : { key, error, state: 'refused' };
}

function useReport(read) {
  const [id] = useState(() => ++lastId);
  useLayoutEffect(() => {
    if (!read) return;
    liveReads.set({ ...liveReads.get(), [id]: read });
    return () => {
      const others = { ...liveReads.get() };
      delete others[id];
      liveReads.set(others);
    };
  }, [read?.state, read?.error, read?.at]);
}
