import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';

export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

/** Orders a race: one side awaits `opened` until the test calls `open`. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

/** For what must come true, however slow the machine is. */
export const eventually = <T>(read: () => T) =>
  expect.poll(read, { timeout: 20_000, interval: 20 });

/** Sends up to five times, a second after each 503, as the docs tell a caller to. */
export async function retryOn503<T extends { status: number }>(send: () => Promise<T>) {
  for (let tries = 1; ; tries++) {
    const answer = await send();
    if (answer.status !== 503 || tries === 5) return answer;
    await sleep(1000);
  }
}
