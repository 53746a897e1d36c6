import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { jsonBytes } from '../../src/cache/json-bytes.js';

it('gives the bytes of JSON.stringify, however small the pieces', () => {
  const isSame = fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.nat(40), (json, limit) => {
    for (const value of [json, { gone: undefined, '"': [undefined, json], at: new Date(0) }]) {
      expect(jsonBytes(value, limit).toString()).toBe(JSON.stringify(value));
    }
  });
  fc.assert(isSame, { seed: 1, numRuns: 200 });
});

it('never makes one string of a large value', () => {
  const stringify = vi.spyOn(JSON, 'stringify');
  onTestFinished(() => stringify.mockRestore());
  const items = Array.from({ length: 100 }, () => ({ text: 'x'.repeat(100_000) }));
  expect(jsonBytes({ page: { items } }).length).toBeGreaterThan(10_000_000);
  expect(Math.max(...stringify.mock.results.map(({ value }) => value.length))).toBeLessThan(1e6);
});
