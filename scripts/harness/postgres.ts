import { randomBytes } from 'node:crypto';
import { chown, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { tempFolder } from './cleanup.js';
import { freePort, LOOPBACK } from './ports.js';
import { run, startProcess } from './process.js';
import { IS_ROOT, NOBODY, programPath } from './programs.js';
import { type Server, startServer } from './server.js';

export type PostgresServer = Server & { url: string };

/** For the cache library, which also runs on it. Close its connections before `stop`. */
export async function startPostgres(): Promise<PostgresServer> {
  const initdb = await programPath('postgres');
  const folder = tempFolder('postgres');
  if (IS_ROOT) await chown(folder.path, NOBODY.uid, NOBODY.gid);
  const options = { cwd: folder.path, ...(IS_ROOT && NOBODY) };

  const password = randomBytes(12).toString('hex');
  await writeFile(join(folder.path, 'password'), password, { mode: 0o644 });
  const account = ['--username=admin', '--pwfile=password', '--auth=scram-sha-256'];
  await run(initdb, ['-D', 'data', '--no-sync', '--no-locale', '-E', 'UTF8', ...account], options);

  const port = await freePort();
  const settings = ['-D', 'data', '-h', LOOPBACK, '-p', `${port}`, '-k', '', '-c', 'fsync=off'];
  const server = await startServer({
    port,
    folder,
    launch: () => startProcess(join(dirname(initdb), 'postgres'), settings, options),
    isReady: (postgres) => /ready to accept connections/.test(postgres.output()),
  });
  const url = `postgres://admin:${password}@${LOOPBACK}:${port}/postgres`;
  return Object.assign(server, { url });
}
