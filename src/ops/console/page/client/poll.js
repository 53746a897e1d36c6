import { callEach } from './api.js';

const HEDGE_AFTER_MS = 1000;
const LATE_AFTER_MS = 3000;
const RETRY_MS = 1000;

/** Calls `work` after a time, unless the signal comes first. */
function after(ms, signal, work) {
  const timer = setTimeout(work, ms);
  const cancel = () => clearTimeout(timer);
  signal.addEventListener('abort', cancel, { once: true });
}

/**
 * A hedged read. If the first try is slow, a second one goes out, which a proxy gives to another
 * replica. So one frozen replica does not freeze the page.
 */
function read(paths, signal) {
  return new Promise((resolve, reject) => {
    const attempt = (cache) => callEach(paths, { signal, cache }).then(resolve, reject);
    attempt('no-cache');
    // The browser's cache would queue it behind the first request for the same URL.
    after(HEDGE_AFTER_MS, signal, () => attempt('no-store'));
  });
}

/**
 * Reads the paths again and again while the page is visible, and returns a function that stops it.
 * `report` gets `{answers}` or `{error}` for each round, and `{isLate}` if it has to wait long.
 */
export function poll(paths, everyMs, report) {
  let round;
  let timer;

  async function run() {
    if (document.hidden) return document.addEventListener('visibilitychange', run, { once: true });
    round = new AbortController();
    const { signal } = round;
    after(LATE_AFTER_MS, signal, () => report({ isLate: true }));
    const outcome = await read(paths, signal).then(
      (answers) => ({ answers }),
      (error) => ({ error }),
    );
    if (signal.aborted) return;
    round.abort();
    report(outcome);
    timer = setTimeout(run, outcome.error?.isOutage ? RETRY_MS : everyMs);
  }

  run();
  return () => {
    round?.abort();
    clearTimeout(timer);
    document.removeEventListener('visibilitychange', run);
  };
}
