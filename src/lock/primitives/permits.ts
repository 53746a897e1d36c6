import { checkInteger, checkName } from '../checks.js';
import type { Lifecycle, Plan } from '../lifecycle/lifecycle.js';
import type { PermitOptions } from '../options.js';

/** Permits are never re-entered: a nested call takes more. */
export function planPermits(lifecycle: Lifecycle, name: string, options: PermitOptions): Plan {
  const { limit, permits = 1 } = options;
  checkName(name);
  checkInteger('limit', limit, 1);
  checkInteger('permits', permits, 1, limit);
  const request = { resource: `permits:${name}`, permits, limit, readWrite: false };
  return {
    take: {
      subject: `${permits} of the ${limit} permits of ${JSON.stringify(name)}`,
      queue: request.resource,
      resources: [],
      start: (waiter, leaseMs) => lifecycle.store.permits(request, waiter, leaseMs),
    },
  };
}
