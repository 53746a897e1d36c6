import { startRedis } from '../../scripts/harness/index.js';
import type { Row, Suite } from '../support/index.js';
import { contended } from './contended.js';
import { example } from './example.js';
import { leaks } from './leaks.js';
import { uncontended } from './uncontended.js';

const METHOD = `
Contended: three processes with 64 callers each take one name in a loop and hold it for a 1 ms
timer, on one Redis. A figure is that of \`LockService\`, and its baseline is the better of redlock
and redis-semaphore. Peers run at their defaults and with a 1 ms retry, and a caller whose library
gives up asks again. Every wait counts, including those that end after the run, and the recorded
holds are checked for overlap. A best-effort lock is handed to the next waiter by the release itself.

Uncontended: one caller takes and releases one name, in turns with plain redlock. Only
\`LockService\` also issues a fencing token, looks at the wait queue, and tracks re-entry and the
lease. A best-effort call, which is what the cache and stock make, does not wait for its release's
reply. Both send two commands; the gap is the longer scripts, and the async context that re-entry needs.

A dead holder cannot be told from a slow one, so its lock is free when its lease ends and no sooner.
A kill at the very start of a lease is the worst case: the whole lease, and one round trip.`;

export const suite: Suite = {
  title: 'Locks',
  async run(context) {
    const redis = await context.own(startRedis());
    const rows: Row[] = [];
    for (const [part, measure] of Object.entries({ contended, uncontended, example, leaks })) {
      if (context.wants(part)) rows.push(...(await measure(context, redis)));
    }
    return { method: METHOD, rows };
  },
};
