import type { FastifyInstance } from 'fastify';
import { beforeAll, describe, expect, it } from 'vitest';
import { useShop } from '../support/shop.js';
import { inShownOrder, readContract, type Contract } from './support/contract.js';
import { send } from './support/http.js';
import { allowOwnUrl } from './support/samples.js';

describe('the OpenAPI document', () => {
  const shop = useShop('sqlite', { SEED_DEMO: 'true' });
  let contract: Contract;
  beforeAll(async () => void (contract = await readContract(shop.url)));

  const namesOf = (access: string) =>
    contract.operations.filter((each) => each.access === access).map(({ name }) => name);

  it('has every route but the files of the two pages', () => {
    const tree = (shop.app.getHttpAdapter().getInstance() as FastifyInstance).printRoutes({
      commonPrefix: false,
    });
    // Each line holds what its path adds to its parent's, indented by four for each level.
    const stems: string[] = [];
    const served = [...tree.matchAll(/^(.*)── (\S+) \((.*)\)$/gm)].flatMap(
      ([, indent, part, methods]) => {
        stems.splice((indent!.length - 1) / 4, Infinity, part!);
        const path = stems.join('').replace(/:(\w+)/g, '{$1}');
        return methods!.split(', ').map((method) => `${method} ${path}`);
      },
    );
    const notApi = /^HEAD |^GET (\*|\/(docs|console\/|openapi\.json))/;
    expect(served.filter((name) => !notApi.test(name)).sort()).toEqual(
      contract.operations.map(({ name }) => name).sort(),
    );
  });

  // The other tests take each route's access from the document. This one says what it must be.
  it('opens to the public and to the weaker tokens only what is meant for them', () => {
    expect(namesOf('public').sort()).toEqual([
      'GET /',
      'GET /availability',
      'GET /categories',
      'GET /categories/{id}',
      'GET /flash-sales',
      'GET /flash-sales/{id}',
      'GET /health/live',
      'GET /health/ready',
      'GET /index/catalog.json',
      'GET /index/json/catalog.json',
      'GET /products',
      'GET /products/{id}',
      'GET /search',
    ]);
    expect(
      namesOf('service').filter((name) => !/^\w+ \/stock\/|^GET \/(users|events)/.test(name)),
    ).toEqual([]);
    expect(namesOf('any')).toEqual(['GET /token']);
    expect(namesOf('metrics')).toEqual(['GET /metrics']);
  });

  it('names, files and secures every operation, and declares its path parameters', () => {
    const sections = contract.document.tags.map(({ name }: any) => name);
    for (const { name, template, access, spec } of contract.operations) {
      expect(sections, name).toContain(spec.tags[0]);
      expect(spec.security, name).toEqual(access === 'public' ? [] : [{ bearer: [] }]);
      const inPath = spec.parameters.filter((each: any) => each.in === 'path');
      expect(
        inPath.map(({ name }: any) => `{${name}}`),
        name,
      ).toEqual(template.match(/{\w+}/g) ?? []);
    }
    const ids = new Set(contract.operations.map(({ spec }) => spec.operationId));
    expect(ids.size).toBe(contract.operations.length);
  });

  it('refers to nothing that it lacks', () => {
    const references = JSON.stringify(contract.document).match(/(?<="\$ref":")[^"]+/g)!;
    expect(
      references.filter(($ref) => !$ref.startsWith('#/components/') || !contract.resolve({ $ref })),
    ).toEqual([]);
  });

  it('states the limits and defaults that requests are checked against', () => {
    const { parameters } = contract.operation('GET /products').spec;
    const limit = parameters.find(({ name }: any) => name === 'limit');
    expect(limit.schema).toMatchObject({ minimum: 1, maximum: 200, default: 50 });
    expect(contract.operation('POST /stock/deductions').spec.parameters).toContainEqual(
      expect.objectContaining({ name: 'Idempotency-Key', in: 'header', required: true }),
    );
    const { headers } = contract.operation('POST /stock/deductions').spec.responses[201];
    expect(headers).toHaveProperty('Idempotent-Replayed');
  });

  it('has an example for each JSON body, and they succeed from the top on one SKU', async () => {
    const ids: Record<string, number> = {};
    const skus = new Set<string>();
    for (const operation of inShownOrder(contract)) {
      const json = operation.spec.requestBody?.content['application/json'];
      if (!json) continue;
      const exampleOf = (name: string) =>
        operation.spec.parameters.find((each: any) => each.name === name)?.example;
      for (const sku of JSON.stringify(json.example).match(/(?<="sku":")[^"]+/g) ?? [])
        skus.add(sku);
      const parts = {
        path: {
          id: ids[operation.template.split('/{id}')[0]!.replace('orders', 'deductions')],
          code: exampleOf('code'),
        },
        headers: { 'idempotency-key': exampleOf('Idempotency-Key') ?? 'unused' },
        // A webhook's URL is the one value that depends on the shop's settings.
        body: json.example.url ? { ...json.example, url: allowOwnUrl(shop) } : json.example,
      };
      const { status, asked, text } = await send(shop.url, operation, parts, shop.env.ADMIN_TOKEN);
      expect(status, `${asked} -> ${text}`).toBeLessThan(300);
      ids[operation.template] = JSON.parse(text).id;
    }
    expect([...skus]).toEqual(['JUG-GREEN']);
  });

  it('describes the figures in a conflict', async () => {
    const sku = 'MUG-BLUE';
    const sale = { name: 'Drop', startsAt: '2200-01-01T00:00:00Z', endsAt: '2201-01-01T00:00:00Z' };
    const drop = { ...sale, items: [{ sku, price: '1' }] };
    await shop.admin.post('/flash-sales').send(drop).expect(201);
    await shop.admin.post('/stock/locations').send({ code: 'bare', name: 'Bare' }).expect(201);
    const conflicts = {
      'POST /flash-sales': drop,
      'POST /stock/transfers': { from: 'bare', to: 'default', items: [{ sku, quantity: 1 }] },
      'POST /stock/counts': { items: [{ sku, location: 'bare', onHand: 1, expectedOnHand: 9 }] },
    };
    for (const [name, body] of Object.entries(conflicts)) {
      const operation = contract.operation(name);
      const parts = { headers: { 'idempotency-key': `conflict ${name}` }, body };
      const answer = await send(shop.url, operation, parts, shop.env.ADMIN_TOKEN);
      expect([answer.status, contract.faults(operation, answer)]).toEqual([409, []]);
    }
  });

  it('describes the refusal of a body that is too large', async () => {
    const operation = contract.operation('POST /users');
    // The length alone is refused, so the test need not race the upload against the answer.
    const headers = { 'content-length': String(2 ** 20 + 1), connection: 'close' };
    const answer = await send(shop.url, operation, { headers, body: {} }, shop.env.ADMIN_TOKEN);
    expect([answer.status, contract.faults(operation, answer)]).toEqual([413, []]);
  });

  it.each([
    '/docs/../package.json',
    '/docs/%2e%2e/%2e%2e/package.json',
    '/docs/%00',
    '/docs//',
    `/docs/${'a'.repeat(5000)}`,
    '/console/..%2fconsole.controller.js',
    '/console/constructor',
  ])('gives no file and no 500 for the stray path %#', async (template) => {
    const { status } = await send(shop.url, { method: 'GET', template }, {});
    expect([400, 404]).toContain(status);
  });
});
