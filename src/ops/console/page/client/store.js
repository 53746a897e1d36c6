import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that the whole page shares. A component that calls `use()` renders when it changes. */
export function createStore(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener(next);
    },
    use() {
      const [, setSeen] = useState(value);
      useLayoutEffect(() => {
        listeners.add(setSeen);
        setSeen(value);
        return () => listeners.delete(setSeen);
      }, []);
      return value;
    },
  };
}
