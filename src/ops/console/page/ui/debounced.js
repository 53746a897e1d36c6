import { useEffect, useState } from 'preact/hooks';

const PAUSE_MS = 120;

/** The value as it was at the last pause in typing. */
export function useDebounced(value) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
