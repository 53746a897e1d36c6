import { checkedNames } from '../checks.js';
import type { Lifecycle, Plan } from '../lifecycle/lifecycle.js';

const resourceOf = (name: string): string => `mutex:${name}`;

/** Re-enters the names that the caller holds, and takes the rest in one step. */
export function planMutex(lifecycle: Lifecycle, names: string | readonly string[]): Plan {
  let missing = checkedNames(names);
  const held = lifecycle.sections.held();
  const reenter = held.filter(({ resources }) => {
    const before = missing.length;
    missing = missing.filter((name) => !resources.has(resourceOf(name)));
    return missing.length < before;
  });
  if (missing.length === 0) return { reenter };
  const others = missing.length > 1 ? ` and ${missing.length - 1} more` : '';
  return {
    reenter,
    take: {
      subject: `the lock "${missing[0]}"${others}`,
      queue: others ? `mutexes:${JSON.stringify(missing)}` : resourceOf(missing[0]!),
      severalNames: missing.length > 1,
      nested: held.length > 0,
      resources: missing.map(resourceOf),
      start: (waiter, leaseMs) => lifecycle.store.mutex(missing, waiter, leaseMs),
    },
  };
}
