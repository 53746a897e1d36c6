import { checkedNames } from '../checks.js';
import type { Lifecycle, Plan } from '../lifecycle/lifecycle.js';

const keyOf = (name: string): string => `mutex:${name}`;

/** Re-enters the names that the caller holds, and takes the rest in one step. */
export function planMutex(lifecycle: Lifecycle, names: string | readonly string[]): Plan {
  let missing = checkedNames(names);
  const holdings = lifecycle.scopes.holdings();
  const reenter = holdings.filter(({ keys }) => {
    const before = missing.length;
    missing = missing.filter((name) => !keys.has(keyOf(name)));
    return missing.length < before;
  });
  if (missing.length === 0) return { reenter };
  const others = missing.length > 1 ? ` and ${missing.length - 1} more` : '';
  return {
    reenter,
    take: {
      subject: `the lock "${missing[0]}"${others}`,
      queue: others ? `mutexes:${JSON.stringify(missing)}` : keyOf(missing[0]!),
      several: missing.length > 1,
      nested: holdings.length > 0,
      keys: missing.map(keyOf),
      claim: (ticket, leaseMs) => lifecycle.store.mutex(missing, ticket, leaseMs),
    },
  };
}
