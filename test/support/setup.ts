import { AsyncLocalStorage } from 'node:async_hooks';
import { afterAll } from 'vitest';

// Before Node 24, a storage that has run once slows every promise until it is disabled. Each shop
// and each lock service has its own, and a worker outlives hundreds. The next `run` enables it again.
const used = new Set<AsyncLocalStorage<unknown>>();
const { run } = AsyncLocalStorage.prototype;

AsyncLocalStorage.prototype.run = function (this: AsyncLocalStorage<unknown>, ...args: unknown[]) {
  used.add(this);
  return Reflect.apply(run, this, args);
};

afterAll(() => {
  AsyncLocalStorage.prototype.run = run;
  for (const storage of used) storage.disable();
});
