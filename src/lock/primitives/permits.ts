import { checkInteger, checkName } from '../checks.js';
import type { Lifecycle, Plan } from '../lifecycle/lifecycle.js';
import type { PermitOptions } from '../options.js';

/** Permits are never re-entered: a nested call takes more. */
export function planPermits(lifecycle: Lifecycle, name: string, options: PermitOptions): Plan {
  const { limit, permits = 1 } = options;
  checkName(name);
  checkInteger('limit', limit, 1);
  checkInteger('permits', permits, 1, limit);
  const share = { pool: `permits:${name}`, units: permits, limit, readersTogether: false };
  return {
    take: {
      subject: `${permits} of the ${limit} permits of ${JSON.stringify(name)}`,
      queue: share.pool,
      keys: [],
      claim: (ticket, leaseMs) => lifecycle.store.share(share, ticket, leaseMs),
    },
  };
}
