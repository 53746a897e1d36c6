import pLimit from 'p-limit';
import { beforeAll, describe, expect, it } from 'vitest';
import { describeShop, useShop, type Shop } from '../support/shop.js';
import { readContract, type Operation } from './support/contract.js';
import { send, type Parts } from './support/http.js';
import { mutationsOf, pick } from './support/mutations.js';
import { prepareSamples } from './support/samples.js';

/** FUZZ_SHARE=1 sends every mutation, which takes minutes. FUZZ_SEED picks another share. */
const SHARE = Number(process.env.FUZZ_SHARE ?? 0.02);
const SEED = Number(process.env.FUZZ_SEED ?? 7);

async function openApi(shop: Shop) {
  const contract = await readContract(shop.url);
  return {
    ...contract,
    sample: await prepareSamples(shop),
    async ask(operation: Operation, parts: Parts, token = shop.env.ADMIN_TOKEN) {
      const answer = await send(shop.url, operation, parts, token);
      return { ...answer, faults: contract.faults(operation, answer) };
    },
  };
}

function useApi(shop: Shop) {
  const api = {} as Awaited<ReturnType<typeof openApi>>;
  beforeAll(async () => void Object.assign(api, await openApi(shop)));
  return api;
}

describeShop('every documented route', (shop) => {
  const api = useApi(shop);

  it('answers a valid request as documented, given the weakest token that it names', async () => {
    const { ADMIN_TOKEN, SERVICE_TOKEN, METRICS_TOKEN } = shop.env;
    const tokens = {
      public: '',
      any: METRICS_TOKEN,
      admin: ADMIN_TOKEN,
      service: SERVICE_TOKEN,
      metrics: METRICS_TOKEN,
    };
    // Catalog writes take turns, and on a busy machine a long line of them would be shed.
    await pLimit(3).map(api.operations, async (operation) => {
      const parts = await api.sample(operation);
      const answer = await api.ask(operation, parts, tokens[operation.access]);
      expect.soft(answer.status, `${answer.asked} -> ${answer.text}`).toBeLessThan(300);
      expect.soft(answer.faults).toEqual([]);
      const schema = operation.spec.requestBody?.content['application/json']?.schema;
      if (schema) expect.soft(api.validator(schema)(parts.body), answer.asked).toBe(true);
      if (operation.access === 'public') return;
      expect.soft(answer.headers['cache-control'], operation.name).toBe('private, no-store');
    });
  });

  it('refuses a missing, wrong or weaker token unless it is public', async () => {
    const { ADMIN_TOKEN, SERVICE_TOKEN, METRICS_TOKEN } = shop.env;
    const guarded = api.operations.filter(({ access }) => access !== 'public');
    await pLimit(8).map(guarded, async (operation) => {
      const parts = await api.sample(operation);
      // Twice with the right token first: whatever remembers an answer must not give it away.
      if (operation.method === 'GET') for (let i = 0; i < 2; i++) await api.ask(operation, parts);
      const refusals: [string, number][] = [
        ['', 401],
        [`${ADMIN_TOKEN}x`, 401],
      ];
      if (!['service', 'any'].includes(operation.access)) refusals.push([SERVICE_TOKEN!, 403]);
      if (!['metrics', 'any'].includes(operation.access)) refusals.push([METRICS_TOKEN!, 403]);
      for (const [token, status] of refusals) {
        const answer = await api.ask(operation, parts, token);
        expect.soft(answer, operation.name).toMatchObject({ status, faults: [] });
        if (operation.method !== 'GET') continue;
        const head = await send(shop.url, { ...operation, method: 'HEAD' }, parts, token);
        expect.soft(head.status, head.asked).toBe(status);
      }
    });
  });

  it(
    'meets malformed and boundary requests with a documented answer, never a 500',
    async () => {
      const limit = pLimit(24);
      async function fuzz(operation: Operation) {
        const fields = mutationsOf(operation, api, await limit(api.sample, operation));
        const chosen = pick(fields, SHARE, 1000 * SEED + api.operations.indexOf(operation));
        return limit.map(chosen, async (mutate) =>
          api.ask(operation, mutate(await api.sample(operation))),
        );
      }
      // With `replace=true`, this one removes the categories that the other samples use.
      const last = api.operation('POST /imports/categories');
      const others = await Promise.all(api.operations.filter((each) => each !== last).map(fuzz));
      const answers = [...others.flat(), ...(await fuzz(last))];

      expect(answers.flatMap(({ faults }) => faults)).toEqual([]);
      // Requests that all stopped at validation would show little.
      const statuses = [...new Set(answers.map(({ status }) => status))];
      expect(statuses).toEqual(expect.arrayContaining([200, 201, 400, 404, 415, 422]));
    },
    SHARE > 0.1 ? 600_000 : undefined,
  );
});

describe('with a pool of one connection', () => {
  const api = useApi(useShop('mysql', { DATABASE_POOL_SIZE: '1' }));

  it('every route answers while others run', async () => {
    const twice = [...api.operations, ...api.operations];
    const requests = await pLimit(16).map(twice, api.sample);
    // Few enough at once that the queue for the connection stays far below its time limit.
    const answers = await pLimit(12).map(twice, (operation, i) => api.ask(operation, requests[i]!));
    // Work that waits for a second connection ends in a 503, at the database's time limit.
    const failed = answers.filter(({ status }) => status >= 300);
    expect(failed.map(({ asked, text }) => `${asked} -> ${text}`)).toEqual([]);
  });
});
