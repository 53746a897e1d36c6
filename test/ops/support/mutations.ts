import fc from 'fast-check';
import type { Contract, Operation } from './contract.js';
import type { Parts } from './http.js';

/** Spoils one thing in a valid request, so that the rest carries it as deep as it can go. */
export type Mutation = (valid: Parts) => Parts;

const NUMBERS = [0, -1, 1, 1.5, 2 ** 31 - 1, 2 ** 31, -(2 ** 31) - 1, 2 ** 53 - 1, 2 ** 53, 1e308];
// prettier-ignore
const STRINGS = [
  '', ' ', '\0', '\ud800', '😀', 'İßﬃ', '\r\n', '..', '%', '_', '\\', '?', "'", '"', ':name', '$1',
  '__proto__', 'constructor', '<b>', '-0', '0.001', '1e3', '9'.repeat(19), '9'.repeat(400), 'JPY',
  'now', '0000-01-01T00:00:00Z', '9999-12-31T23:59:59-23:59', '2030-02-30T00:00:00Z',
];
const MISFITS = [undefined, null, true, [], [null], [[]], {}, JSON.parse('{"__proto__":{"a":1}}')];
/** Broken escapes, which are sent as they are, and a parameter that is given twice. */
const IN_URLS = [
  ...['%', '%zz', '%ff', '%00', '%ed%a0%80'].map((part) => Buffer.from(part)),
  ['1', '2'],
];
const CURSORS = [-1, 2 ** 53 - 1, 'x', null, [], [1, 1], ['\ud800', 1], ['9'.repeat(40), 1]].map(
  (place) => Buffer.from(JSON.stringify(place)).toString('base64url'),
);
const BODIES = [
  '',
  '{',
  'null',
  '[]',
  '"a"',
  '\xff\xfe',
  '{"a":1}x',
  '['.repeat(9e4) + ']'.repeat(9e4),
].map((body) => Buffer.from(body, 'latin1'));
const HEADERS = {
  'content-type': ['', 'text/plain', 'application/xml', ';', 'application/json; charset=latin1'],
  'content-encoding': ['gzip'],
  'accept-encoding': [';q=,,', '*;q=0'],
  'if-none-match': ['*', 'W/', '"'],
  'if-match': ['*', '', 'W/', '"', '"a", W/"b"'],
  'x-request-id': ['a b"\xe9', 'x'.repeat(5000)],
  'idempotency-key': ['', ' ', '\xff\xe9', 'k'.repeat(255), 'k'.repeat(256), 'used-before'],
};

/** Values on and just past each limit that the schema states. */
function boundaries(schema: any, valid: unknown): unknown[] {
  const { minimum = schema.exclusiveMinimum, maximum, maxLength, maxItems } = schema;
  const around = (limit?: number) => (limit === undefined ? [] : [limit - 1, limit, limit + 1]);
  const item = Array.isArray(valid) ? valid[0] : 'a';
  return [
    ...(schema.enum ?? []),
    ...around(minimum),
    ...around(maximum),
    ...around(maxLength).map((length) => 'a'.repeat(length)),
    // The most bytes per character, and the most growth under case folding and normalisation.
    ...(maxLength <= 2048 ? ['😀', 'İ', 'ﷺ'].map((letter) => letter.repeat(maxLength)) : []),
    ...around(maxItems).map((length) => Array(length).fill(item)),
  ];
}

type Place = (string | number)[];

function put(target: any, [key, ...rest]: Place, value: unknown): unknown {
  if (key === undefined) return value;
  const copy = typeof key === 'number' ? [...(target ?? [])] : { ...target };
  copy[key] = put(copy[key], rest, value);
  return copy;
}

/** For each parameter and body field that the document gives the operation, all its mutations. */
export function mutationsOf(
  { spec }: Operation,
  { resolve }: Contract,
  sample: Parts,
): Mutation[][] {
  const fields: Mutation[][] = [];
  const setting = (place: Place, values: unknown[]) =>
    values.map((value) => (valid: Parts) => put(valid, place, value) as Parts);

  function visit(node: any, place: Place, more: unknown[] = []) {
    const branches: any[] = (resolve(node).anyOf ?? resolve(node).oneOf ?? [node]).map(resolve);
    const valid = place.reduce((part: any, key) => part?.[key], sample);
    const values = [...NUMBERS, ...STRINGS, ...MISFITS, ...more];
    for (const schema of branches) {
      values.push(...boundaries(schema, valid));
      if (schema.items) visit(schema.items, [...place, 0]);
      for (const [name, field] of Object.entries(schema.properties ?? {}))
        visit(field, [...place, name]);
      if (!schema.propertyNames) continue;
      const entry = Object.values(valid ?? {})[0] ?? 'a';
      const names = [...STRINGS, ...boundaries(schema.propertyNames, 'a')];
      values.push(...names.map((name) => ({ [String(name)]: entry })));
      visit(schema.additionalProperties, [...place, 'name']);
    }
    fields.push(setting(place, values));
  }

  for (const { in: where, name, schema } of spec.parameters.map(resolve)) {
    if (where !== 'header') visit(schema, [where, name], IN_URLS);
    else if (!(name.toLowerCase() in HEADERS)) throw new Error(`HEADERS lacks ${name}`);
    if (/^(cursor|after)$/.test(name)) fields.push(setting([where, name], CURSORS));
  }
  const json = spec.requestBody?.content['application/json'];
  if (json) visit(json.schema, ['body']);
  if (Buffer.isBuffer(sample.body)) fields.push(...cellMutations(sample.body));
  return [
    ...fields,
    setting(['body'], BODIES),
    setting(['query', 'unknown'], ['1', ...IN_URLS]),
    Object.entries(HEADERS).flatMap(([name, values]) => setting(['headers', name], values)),
  ];
}

/** Each cell of a CSV file in turn, those of its header too. */
function cellMutations(file: Buffer): Mutation[][] {
  const cell = /[^,\n]+/g;
  return [...file.toString().matchAll(cell)].map((_, target) =>
    [...NUMBERS, ...STRINGS, 'a'.repeat(256)].map((value) => (valid: Parts) => {
      let index = 0;
      const spoil = (text: string) => (index++ === target ? String(value) : text);
      return { ...valid, body: Buffer.from(String(valid.body).replace(cell, spoil)) };
    }),
  );
}

/** A share of each field's mutations, at least one, and the same ones for the same seed. */
export function pick(fields: Mutation[][], share: number, seed: number): Mutation[] {
  const subsets = fields.map((mutations) => {
    const length = Math.ceil(mutations.length * share);
    return fc.shuffledSubarray(mutations, { minLength: length, maxLength: length });
  });
  return fc.sample(fc.tuple(...subsets), { seed, numRuns: 1, unbiased: true })[0]!.flat();
}
