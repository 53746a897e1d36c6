import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { freePort, LOOPBACK, type Nginx, startNginx } from '../../scripts/harness/index.js';

const MB = 1024 * 1024;

// Stand-ins for replicas, which show exactly what nginx delivers and how often.
let deliveries: { request: IncomingMessage; port?: number; bytes: number }[] = [];
let hangUps = 0;
let closeIdle = false;
const upstreams = [1, 2].map(() =>
  createServer({ maxHeaderSize: MB }, async (request, response) => {
    const port = request.socket.remotePort;
    if (closeIdle && deliveries.some((each) => each.port === port)) return void response.destroy();
    deliveries.push({ request, port, bytes: (await buffer(request)).length });
    if (hangUps-- > 0) response.destroy();
    else response.end();
  }),
);
let nginx: Nginx;

async function send(method: string, path: string, init?: RequestInit, to = nginx) {
  const response = await fetch(to.url + path, { method, ...init });
  return { status: response.status, headers: response.headers, text: await response.text() };
}

beforeAll(async () => {
  await Promise.all(upstreams.map((server) => once(server.listen(0, LOOPBACK), 'listening')));
  const ports = upstreams.map((server) => (server.address() as AddressInfo).port);
  // The third replica is down throughout.
  nginx = await startNginx([...ports, await freePort()], { accessLog: true });
});
afterAll(async () => {
  await nginx.stop();
  for (const server of upstreams) server.close();
});
beforeEach(() => {
  deliveries = [];
  hangUps = 0;
  closeIdle = false;
});

const REPEATABLE = [
  ['GET', '/products/1'],
  ['POST', '/stock/counts'],
  ['POST', '/stock/adjustments'],
  ['POST', '/stock/deductions'],
  ['POST', '/stock/reservations'],
];
const AT_MOST_ONCE = [
  ['POST', '/products'],
  ['PATCH', '/products/1'],
  ['DELETE', '/products/1'],
  ['POST', '/stock/reservations/1/extend'],
  ['POST', '/imports/products'],
];

describe('retries', () => {
  it.each([...REPEATABLE, ...AT_MOST_ONCE])(
    '%s %s passes over a dead replica',
    async (method, path) => {
      const body = method === 'GET' ? undefined : 'four';
      for (let i = 0; i < 6; i++) expect((await send(method, path, { body })).status).toBe(200);
      const seen = deliveries.map(({ request, bytes }) => [request.method, request.url, bytes]);
      expect(seen).toEqual(Array(6).fill([method, path, body?.length ?? 0]));
    },
  );

  it('many writes at once find the one replica that is left', async () => {
    const { port } = upstreams[0]!.address() as AddressInfo;
    const thin = await startNginx([await freePort(), port, await freePort()]);
    onTestFinished(async () => void (await thin.stop()));
    const clients = ['DELETE', ...Array(16).fill('POST'), ...Array(16).fill('PATCH')];
    await Promise.all(
      clients.map(async (method) => {
        for (let i = 0; i < 10; i++) {
          expect((await send(method, '/products/1', {}, thin)).status).toBe(200);
        }
      }),
    );
    expect(deliveries).toHaveLength(10 * clients.length);
  });

  it.each(REPEATABLE)('%s %s is sent again if its answer is lost', async (method, path) => {
    hangUps = 1;
    expect((await send(method, path)).status).toBe(200);
    expect(deliveries).toHaveLength(2);
  });

  it.each(AT_MOST_ONCE)('%s %s is never sent twice', async (method, path) => {
    for (let i = 1; i <= 3; i++) {
      hangUps = 1;
      expect((await send(method, path)).status).toBe(503);
      expect(deliveries).toHaveLength(i);
    }
  });

  it('answers a 503 problem when every replica is down', async () => {
    const alone = await startNginx([await freePort(), await freePort()]);
    onTestFinished(async () => void (await alone.stop()));
    for (const [method, path] of [...REPEATABLE, ...AT_MOST_ONCE]) {
      const { status, headers, text } = await send(method!, path!, {}, alone);
      expect([status, JSON.parse(text).code]).toEqual([503, 'replica_unavailable']);
      expect(headers.get('content-type')).toBe('application/problem+json');
      expect(headers.get('retry-after')).toBe('1');
    }
  });
});

describe('connections', () => {
  const connectionsUsed = () => new Set(deliveries.map(({ port }) => port)).size;

  it('are kept alive for reads', async () => {
    for (let i = 0; i < 12; i++) await send('GET', '/categories');
    expect(connectionsUsed()).toBeLessThanOrEqual(upstreams.length);
  });

  it('may be closed by a replica just as they are reused, and no request fails', async () => {
    closeIdle = true;
    for (const [method, path] of [...REPEATABLE, ...AT_MOST_ONCE]) {
      for (let i = 0; i < 4; i++) expect((await send(method!, path!)).status).toBe(200);
    }
  });
});

describe('limits', () => {
  it.each([
    ['/products', MB],
    ['/stock/counts', MB],
    ['/imports/products', 50 * MB],
  ])('%s takes %i bytes and no more', async (path, limit) => {
    expect((await send('POST', path, { body: Buffer.alloc(limit) })).status).toBe(200);
    const refused = await send('POST', path, { body: Buffer.alloc(limit + 1) });
    expect([refused.status, JSON.parse(refused.text).code]).toEqual([413, 'body_too_large']);
    expect(deliveries.map(({ bytes }) => bytes)).toEqual([limit]);
  });

  it('passes long and encoded URLs unchanged', async () => {
    const paths = [`/availability?sku=${'a'.repeat(52_000)}`, '/stock/items/a%2F%2Fb%20c%3F'];
    for (const path of paths) await send('GET', path);
    await send('DELETE', paths[1]!);
    expect(deliveries.map(({ request }) => request.url)).toEqual([...paths, paths[1]]);
  });

  it.each([
    [`/${'a'.repeat(70_000)}`, 431, 'headers_too_large'],
    ['/products/%00', 400, 'invalid_request'],
  ])('refuses bad URL %# as a problem', async (path, status, code) => {
    const answer = await send('GET', path);
    expect([answer.status, JSON.parse(answer.text).code]).toEqual([status, code]);
    expect(answer.headers.get('x-request-id')).toMatch(/^\w{32}$/);
  });
});

describe('request ids', () => {
  it("keeps the caller's, replaces an unsafe one, and logs both", async () => {
    for (const id of ['order-7', '"} x'])
      await send('GET', '/', { headers: { 'x-request-id': id } });
    const ids = deliveries.map(({ request }) => request.headers['x-request-id']);
    expect(ids).toEqual(['order-7', expect.stringMatching(/^\w{32}$/)]);

    const logged = async () => {
      const lines = (await readFile(join(nginx.folder, 'access.log'), 'utf8')).trim().split('\n');
      return lines.slice(-2).map((line) => JSON.parse(line).requestId);
    };
    await expect.poll(logged).toEqual(ids);
  });
});
