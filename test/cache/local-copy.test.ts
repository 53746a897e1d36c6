import { expect, test, vi } from 'vitest';
import { gate } from '../support/steps.js';
import { openCache, waitFor } from './library.js';

const options = { tags: ['thing'], ttlSeconds: 3600 };

test('a local copy is loaded once, needs no promise after that, and is voided by its tags alone', async () => {
  const { cache } = await openCache();
  const load = vi.fn(async () => ({}));
  const copy = cache.localCopy({ ...options, load });
  expect(copy.peek()).toBeUndefined();
  await Promise.all([copy.get(), copy.get()]);
  await cache.invalidate(['other']);
  await waitFor(async () => expect(await copy.get()).toBe(copy.peek()));
  expect(load).toHaveBeenCalledTimes(1);

  await cache.invalidate(['thing:7']);
  expect(copy.peek()).toBeUndefined();
  await copy.get();
  expect(load).toHaveBeenCalledTimes(2);
});

test('a read after a write does not take the result of a load that began before it', async () => {
  const { cache } = await openCache();
  const source = { value: 'old' };
  const [hasRead, release] = [gate(), gate()];
  async function load() {
    const seen = { ...source };
    hasRead.open();
    await release.opened;
    return seen;
  }
  const copy = cache.localCopy({ ...options, load });
  const early = copy.get();
  await hasRead.opened;
  source.value = 'new';
  await cache.invalidate(['thing']);
  const late = copy.get();
  // This read ends after the poll that `late` waits for, so `late` has joined the held load.
  await cache.getOrLoad({ prefix: 'other', tags: ['other'] }, async () => 1);
  release.open();
  expect([await early, await late]).toEqual([{ value: 'old' }, { value: 'new' }]);
});

test('a failed load gives its error and never the value before', async () => {
  const { cache } = await openCache();
  const load = vi.fn(async () => ({ value: 'old' }));
  const copy = cache.localCopy({ ...options, load });
  await copy.get();
  await cache.invalidate(['thing']);
  load.mockRejectedValueOnce(new Error('down')).mockResolvedValue({ value: 'new' });
  await expect(copy.get()).rejects.toThrow('down');
  expect(copy.peek()).toBeUndefined();
  expect(await copy.get()).toEqual({ value: 'new' });
});

test('a change that no write announced shows after the TTL', async () => {
  const { cache } = await openCache();
  let loads = 0;
  const copy = cache.localCopy({ ...options, ttlSeconds: 1, load: async () => ({ n: ++loads }) });
  await waitFor(async () => expect((await copy.get()).n).toBeGreaterThan(1));
});

test('an entry that is made from a local copy takes on its tags', async () => {
  const { cache } = await openCache();
  let loads = 0;
  const copy = cache.localCopy({ ...options, load: async () => ({ n: ++loads }) });
  const read = () => cache.getOrLoad({ prefix: 'other', tags: ['other'] }, () => copy.get());
  expect(await read()).toEqual({ n: 1 });
  await cache.invalidate(['thing']);
  expect(await read()).toEqual({ n: 2 });
});
