import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { jsonBytes } from '../../src/cache/json-bytes.js';

it('gives the bytes of JSON.stringify, also for values that it takes apart', () => {
  const long = '🦊"'.repeat(350_000);
  for (const small of fc.sample(fc.jsonValue({ stringUnit: 'binary' }), { seed: 1, numRuns: 10 })) {
    const large = { gone: undefined, '"': [undefined, small, { long }], at: new Date(0), small };
    for (const value of [small, large]) {
      expect(jsonBytes(value).equals(Buffer.from(JSON.stringify(value)))).toBe(true);
    }
  }
});

it('never makes one string of a large value', () => {
  const stringify = vi.spyOn(JSON, 'stringify');
  onTestFinished(() => stringify.mockRestore());
  const items = Array.from({ length: 50 }, () => ({ text: 'x'.repeat(100_000) }));
  expect(jsonBytes({ page: { items } }).length).toBeGreaterThan(5_000_000);
  expect(Math.max(...stringify.mock.results.map(({ value }) => value.length))).toBeLessThan(1e6);
});
