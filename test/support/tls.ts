import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { onTestFinished } from 'vitest';
import { LOOPBACK, programPath, run, tempFolder } from '../../scripts/harness/index.js';

/** A self-signed certificate and its key. `host` is its one name, such as `IP:127.0.0.1`. */
export async function writeCertificate(keyFile: string, certFile: string, host = 'DNS:localhost') {
  await run(await programPath('openssl'), [
    ...'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test'.split(' '),
    ...['-addext', `subjectAltName=${host}`, '-keyout', keyFile, '-out', certFile],
  ]);
}

/** Puts TLS, with a certificate for `localhost`, before each port, and notes the names asked for. */
export async function withTls(ports: number[]) {
  const folder = tempFolder('tls');
  const [keyFile, certFile] = ['key', 'cert'].map((name) => join(folder.path, name));
  await writeCertificate(keyFile, certFile);
  const [key, cert] = [await readFile(keyFile), await readFile(certFile)];
  onTestFinished(() => folder.remove());

  const names = new Set<unknown>();
  const natMap: Record<string, { host: string; port: number }> = {};
  for (const port of ports) {
    const server = createServer({ key, cert }, (socket) => {
      names.add(socket.servername);
      pipeline(socket, connect(port, LOOPBACK), socket, () => {});
    }).listen(0, LOOPBACK);
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    natMap[`${LOOPBACK}:${port}`] = {
      host: LOOPBACK,
      port: (server.address() as AddressInfo).port,
    };
  }
  const secured = (address: string) => `${LOOPBACK}:${natMap[address].port}`;
  return { names, secured, certFile, redisOptions: { natMap, tls: { ca: cert } } };
}
