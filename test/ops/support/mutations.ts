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
];
const MISFITS = [undefined, null, true, [], [null], [[]], {}, JSON.parse('{"__proto__":{"a":1}}')];
const RAW_URL_PARTS = ['%', '%zz', '%ff', '%00', '%ed%a0%80'].map((part) => Buffer.from(part));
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
];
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

function put(target: any, [key, ...rest]: (string | number)[], value: unknown): unknown {
  if (key === undefined) return value;
  const copy = typeof key === 'number' ? [...(target ?? [])] : { ...target };
  copy[key] = put(copy[key], rest, value);
  return copy;
}

/** Every mutation of the operation's parameters and body fields, found from the document. */
export function mutationsOf({ spec }: Operation, { resolve }: Contract, sample: Parts): Mutation[] {
  const mutations: Mutation[] = [];
  const add = (place: (string | number)[], values: unknown[]) =>
    mutations.push(...values.map((value) => (valid: Parts) => put(valid, place, value) as Parts));

  function visit(node: any, place: (string | number)[]) {
    const schema = resolve(resolve(node).anyOf?.[0] ?? node);
    const valid = place.reduce((part: any, key) => part?.[key], sample);
    add(place, [...boundaries(schema, valid), ...NUMBERS, ...STRINGS, ...MISFITS]);
    if (schema.items) visit(schema.items, [...place, 0]);
    for (const [name, field] of Object.entries(schema.properties ?? {}))
      visit(field, [...place, name]);
    if (schema.propertyNames)
      add(
        place,
        STRINGS.map((key) => ({ [key]: key })),
      );
  }

  for (const { in: where, name, schema } of spec.parameters.map(resolve)) {
    if (where === 'header') continue;
    visit(schema, [where, name]);
    add([where, name], name === 'cursor' ? CURSORS : [...RAW_URL_PARTS, ['1', '2']]);
  }
  const json = spec.requestBody?.content['application/json'];
  if (json) visit(json.schema, ['body']);
  if (Buffer.isBuffer(sample.body)) mutations.push(...cellMutations(sample.body));
  add(
    ['body'],
    BODIES.map((body) => Buffer.from(body, 'latin1')),
  );
  add(['query', 'unknown'], ['1', ...RAW_URL_PARTS]);
  for (const [name, values] of Object.entries(HEADERS)) add(['headers', name], values);
  return mutations;
}

/** Each cell of a CSV file in turn, those of its header too. */
function cellMutations(file: Buffer): Mutation[] {
  const cell = /[^,\n]+/g;
  return [...file.toString().matchAll(cell)].flatMap((_, target) =>
    [...NUMBERS, ...STRINGS, 'a'.repeat(256)].map((value) => (valid: Parts) => {
      let index = 0;
      const spoil = (text: string) => (index++ === target ? String(value) : text);
      return { ...valid, body: Buffer.from(String(valid.body).replace(cell, spoil)) };
    }),
  );
}

/** The same `count` of them for the same seed. */
export function pick(mutations: Mutation[], count: number, seed: number): Mutation[] {
  const length = Math.min(count, mutations.length);
  const subset = fc.shuffledSubarray(mutations, { minLength: length, maxLength: length });
  return fc.sample(subset, { seed, numRuns: 1, unbiased: true })[0]!;
}
