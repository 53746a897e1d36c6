import { describe, expect, it } from 'vitest';
import { differences } from './answers.js';
import { columnBreaks } from './columns.js';
import { commandsIn, flagsIn, lost, metricsIn } from './names.js';
import { openApiBreaks } from './openapi.js';

/** Compares a value with a changed copy of it. */
function afterChange<T>(released: T, compare: (released: T, current: T) => string[]) {
  return (change: (copy: any) => unknown) => {
    const copy = structuredClone(released);
    change(copy);
    return compare(released, copy);
  };
}

type Case = [fault: string, change: (copy: any) => unknown];

describe('an answer', () => {
  const after = afterChange({ items: [{ sku: 'A', note: null }] }, differences);

  it('may gain fields', () => expect(after((it) => (it.items[0].more = 1))).toEqual([]));

  it.each<Case>([
    ['items[0].note is gone', (it) => delete it.items[0].note],
    ['items[0].sku was "A", and is 1', (it) => (it.items[0].sku = 1)],
    ['items had 1 items, and has 2', (it) => it.items.push({})],
  ])('fails with: %s', (fault, change) => expect(after(change)).toEqual([fault]));
});

describe('the schema', () => {
  const column = { type: 'bigint', nullable: false, default: null };
  const after = afterChange({ item: { id: column } }, columnBreaks);

  it('may gain tables, and columns that an INSERT can leave out', () => {
    const grown = after((it) => {
      it.sale = { id: column };
      it.item.weight = { ...column, nullable: true };
      it.item.listed = { ...column, default: '1' };
    });
    expect(grown).toEqual([]);
  });

  it.each<Case>([
    ['item is gone', (it) => delete it.item],
    ['item.id is gone', (it) => delete it.item.id],
    ['item.id.type was', (it) => (it.item.id.type = 'int')],
    ['item.weight needs a default', (it) => (it.item.weight = column)],
  ])('fails with: %s', (fault, change) => {
    expect(after(change)).toEqual([expect.stringContaining(fault)]);
  });
});

describe('the OpenAPI document', () => {
  const json = (schema: object) => ({ content: { 'application/json': { schema } } });
  const node = () => ({ $ref: '#/components/schemas/Node' });
  const released = {
    components: {
      schemas: {
        Node: {
          type: 'object',
          required: ['id'],
          properties: {
            id: { type: 'integer' },
            state: { type: 'string', enum: ['on', 'off'] },
            children: { type: 'array', items: node() },
          },
        },
      },
    },
    paths: {
      '/nodes': {
        post: {
          'x-access': 'service',
          parameters: [{ in: 'query', name: 'limit', schema: { type: 'integer', default: 5 } }],
          requestBody: json({
            type: 'object',
            required: ['name'],
            properties: { name: { anyOf: [{ type: 'string', maxLength: 9 }, { type: 'null' }] } },
          }),
          responses: { 201: { description: '', ...json(node()) }, 409: { description: '`taken`' } },
        },
      },
    },
  };
  const after = afterChange(released, openApiBreaks);
  const post = (it: any) => it.paths['/nodes'].post;
  const body = (it: any) => post(it).requestBody.content['application/json'].schema;
  const fields = (it: any) => it.components.schemas.Node.properties;

  it('may gain routes, parameters, fields, values and codes, and accept more', () => {
    const grown = after((it) => {
      it.paths['/search'] = {};
      post(it).parameters.push({ in: 'query', name: 'q' });
      post(it).responses[409].description += ', `late`';
      body(it).required = [];
      body(it).properties.name.anyOf[0].maxLength = 10;
      body(it).properties.weight = fields(it).weight = { type: 'integer' };
      fields(it).state.enum.push('paused');
    });
    expect(grown).toEqual([]);
  });

  it.each<Case>([
    ['/nodes post is gone', (it) => delete it.paths['/nodes'].post],
    ['x-access was "service"', (it) => (post(it)['x-access'] = 'admin')],
    ['query limit is gone', (it) => post(it).parameters.pop()],
    ['requires query limit', (it) => (post(it).parameters[0].required = true)],
    ['limit has another default', (it) => (post(it).parameters[0].schema.default = 6)],
    ['requires weight', (it) => body(it).required.push('weight')],
    ['name has another maxLength', (it) => (body(it).properties.name.anyOf[0].maxLength = 8)],
    ['name is no longer of type null', (it) => body(it).properties.name.anyOf.pop()],
    ['409 `taken` is gone', (it) => (post(it).responses[409].description = '`busy`')],
    ['201 application/json.state is gone', (it) => delete fields(it).state],
    ['state lost the value off', (it) => fields(it).state.enum.pop()],
    ['id is no longer of type integer', (it) => (fields(it).id.type = 'string')],
    ['id may be null', (it) => (fields(it).id.type = ['integer', 'null'])],
    ['may lack id', (it) => delete it.components.schemas.Node.required],
  ])('fails with: %s', (fault, change) => {
    expect(after(change)).toEqual([expect.stringContaining(fault)]);
  });
});

it('names are read from help and metrics pages, and may only be added to', () => {
  const help = [
    'Arguments:\n  kind  (choices: "a",\n    "b")',
    'Options:\n  -h, --help  unlike --other\n  --to <file>',
    'Commands:\n  import <kind>  reads\n    a file',
  ].join('\n');
  expect(flagsIn(help)).toEqual(['-h', '--help', '--to <', '"a"', '"b"']);
  expect(commandsIn(help)).toEqual(['import']);
  const page = '# TYPE catalog_a gauge\ncatalog_a{version="1",route="/{id}"} 1';
  expect(metricsIn(page)).toEqual([
    'catalog_a gauge',
    'catalog_a version',
    'catalog_a route="/{id}"',
  ]);
  expect(lost(['a', 'b'], ['b', 'c'])).toEqual(['a']);
});
