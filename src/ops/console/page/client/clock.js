import { useEffect, useState } from 'preact/hooks';

/** `Date` has whole seconds and takes time to arrive, so a smaller difference says nothing. */
const TOLERANCE_MS = 3000;

let offsetMs = 0;

/** Takes an answer's `Date` header, so that a countdown is right even if this computer's clock is not. */
export function noteServiceTime(date) {
  const difference = Date.parse(date) - Date.now();
  if (Number.isFinite(difference)) offsetMs = Math.abs(difference) > TOLERANCE_MS ? difference : 0;
}

export const serviceTime = () => Date.now() + offsetMs;

/** Renders the component again once a second. */
export function useTick() {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 1000);
    return () => clearInterval(timer);
  }, []);
}
