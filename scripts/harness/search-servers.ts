import { cp, mkdir, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { tempFolder } from './cleanup.js';
import { freePort, LOOPBACK } from './ports.js';
import { run, startProcess } from './process.js';
import { IS_ROOT, NOBODY, programPath } from './programs.js';
import { type Server, startServer } from './server.js';

/** The search benchmark runs beside these. No test needs them. */
export type SearchServer = Server & { url: string };

export async function startMeilisearch(): Promise<SearchServer> {
  const binary = await programPath('meilisearch');
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const folder = tempFolder('meilisearch');
  const args = ['--http-addr', `${LOOPBACK}:${port}`, '--no-analytics', '--log-level', 'WARN'];
  const server = await startServer({
    port,
    folder,
    disposable: true,
    launch: () => startProcess(binary, args, { cwd: folder.path, env: {} }),
    isReady: async () => (await fetch(`${url}/health`)).ok,
  });
  return Object.assign(server, { url });
}

/** It writes inside its installation, so it runs from a copy. Under root it runs as `nobody`. */
export async function startOpenSearch(): Promise<SearchServer> {
  const binary = await programPath('opensearch');
  const folder = tempFolder('opensearch');
  await cp(dirname(dirname(await realpath(binary))), folder.path, { recursive: true });
  await mkdir(join(folder.path, 'plugins'), { recursive: true });
  if (IS_ROOT) await run('chown', ['-R', `${NOBODY.uid}:${NOBODY.gid}`, folder.path]);

  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const settings = Object.entries({
    'discovery.type': 'single-node',
    'network.host': LOOPBACK,
    'http.port': port,
    'transport.port': await freePort(),
    'cluster.routing.allocation.disk.threshold_enabled': false,
  }).map(([name, value]) => `-E${name}=${value}`);
  // conda-forge installs Java beside it.
  const java = await realpath(join(dirname(binary), 'java'));
  const env = { PATH: process.env.PATH, OPENSEARCH_JAVA_HOME: dirname(dirname(java)) };
  const options = { cwd: folder.path, env, ...(IS_ROOT && NOBODY) };
  const server = await startServer({
    port,
    folder,
    disposable: true,
    launch: () => startProcess(join(folder.path, 'bin', 'opensearch'), settings, options),
    isReady: async () => (await fetch(`${url}/_cluster/health?wait_for_status=green`)).ok,
  });
  return Object.assign(server, { url });
}
