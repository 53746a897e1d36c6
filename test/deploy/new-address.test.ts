import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { expect, it } from 'vitest';
import {
  freePort,
  inProject,
  LOOPBACK,
  programPath,
  run,
  startNginx,
} from '../../scripts/harness/index.js';
import { forThisTest } from './support.js';

/** Stands in for Docker's DNS: answers every question with one A record. */
async function startDns(address: () => string) {
  const socket = createSocket('udp4', (query, { port }) => {
    const header = [...query.subarray(0, 2), 0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0];
    const nameTypeClassTtlLength = [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 1, 0, 4];
    const octets = address().split('.').map(Number);
    const reply = [...header, ...query.subarray(12), ...nameTypeClassTtlLength, ...octets];
    socket.send(Buffer.from(reply), port, LOOPBACK);
  });
  await once(socket.bind(0, LOOPBACK), 'listening');
  return { port: socket.address().port, stop: async () => socket.close() };
}

async function startUpstream(address: string, port: number) {
  const server = createServer((_, response) => response.end(address)).listen(port, address);
  await once(server, 'listening');
  return { stop: async () => server.close().closeAllConnections() };
}

it('a replica that returns on another address gets traffic again', async ({ skip }) => {
  const version = /nginx\/([\d.]+)/.exec(await run(await programPath('nginx'), ['-v']))![1]!;
  const tooOld = version.localeCompare('1.27.3', 'en', { numeric: true }) < 0;
  skip(tooOld, `compose's "resolve" needs nginx 1.27.3, and the one on PATH is ${version}`);
  skip(process.platform !== 'linux', 'only Linux has a second loopback address by default');

  let address = '127.0.0.1';
  const port = await freePort();
  const dns = await forThisTest(startDns(() => address));
  const first = await forThisTest(startUpstream(address, port));
  const replicas = await readFile(inProject('deploy/nginx/replicas.conf'), 'utf8');
  const resolver = `resolver ${LOOPBACK}:${dns.port} valid=1s ipv6=off;`;
  const nginx = await forThisTest(startNginx(resolver + replicas.replace(':3000', `:${port}`)));
  const reached = (method: string) => async () => (await fetch(nginx.url, { method })).text();
  await expect.poll(reached('GET'), { timeout: 20_000 }).toBe(address);

  await first.stop();
  address = '127.0.0.2';
  await forThisTest(startUpstream(address, port));

  await expect.poll(reached('GET'), { timeout: 20_000 }).toBe(address);
  await expect.poll(reached('POST'), { timeout: 20_000 }).toBe(address);
});
