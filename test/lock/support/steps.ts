import type { LockService } from '../../../src/lock/index.js';

const { setTimeout: realTimeout } = globalThis;

export const pause = (ms: number) => new Promise((resolve) => realTimeout(resolve, ms));

export async function until(condition: () => unknown) {
  const deadline = Date.now() + 30_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never true: ${condition}`);
    await pause(5);
  }
}

export function gate<T = void>() {
  let open!: (value: T) => void;
  const opened = new Promise<T>((resolve) => (open = resolve));
  return { open, opened };
}

export const nothing = () => {};

/** Starts a scoped call whose work lasts until `finish`. */
export function begin<H>(call: (work: (hold: H) => Promise<void>) => Promise<void>) {
  const [entry, exit] = [gate<H>(), gate()];
  const done = call((hold) => {
    holder.inside = true;
    entry.open(hold);
    return exit.opened;
  });
  const entered = Promise.race([entry.opened, done as Promise<never>]);
  entered.catch(nothing);
  const holder = { inside: false, entered, done, finish: () => (exit.open(), done) };
  return holder;
}

/** Like `begin`, and waits until the work has been let in. */
export async function enter<H>(call: (work: (hold: H) => Promise<void>) => Promise<void>) {
  const { entered, finish } = begin(call);
  return { hold: await entered, finish };
}

/** How a call ended: "ok", or its error's code. */
export const outcome = (call: Promise<unknown>) =>
  call.then(
    () => 'ok',
    (error) => error.code ?? error,
  );

/** Tries the lock once, without the locks that the caller holds. */
export const probe = (locks: LockService, names: string | string[]) =>
  locks.detached(() => outcome(locks.withLock(names, { waitMs: 0 }, nothing)));

export const aborted = (signal: AbortSignal) => until(() => signal.aborted);

/** Waits until Redis has answered all that this replica sent, a reloaded script included. */
export async function settled(locks: LockService) {
  for (let round = 0; round < 3; round++) await locks.semaphore('any').available();
}
