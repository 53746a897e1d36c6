import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { inPieces, jsonBytes } from '../../src/cache/json-bytes.js';

it('gives the bytes of JSON.stringify, however small the pieces', async () => {
  const isSame = fc.asyncProperty(
    fc.jsonValue({ stringUnit: 'binary' }),
    fc.nat(40),
    async (json, limit) => {
      for (const value of [json, { gone: undefined, '"': [undefined, json], at: new Date(0) }]) {
        expect((await inPieces(value, limit)).toString()).toBe(JSON.stringify(value));
      }
    },
  );
  await fc.assert(isSame, { seed: 1, numRuns: 200 });
});

it('never makes one string of a large value, and lets other work run', async () => {
  const stringify = vi.spyOn(JSON, 'stringify');
  onTestFinished(() => stringify.mockRestore());
  const items = Array.from({ length: 100 }, () => ({ text: 'x'.repeat(100_000) }));
  const otherWork = vi.fn();
  setImmediate(otherWork);
  expect((await jsonBytes({ page: { items } })).length).toBeGreaterThan(10_000_000);
  expect(otherWork).toHaveBeenCalled();
  expect(Math.max(...stringify.mock.results.map(({ value }) => value.length))).toBeLessThan(1e6);
});
