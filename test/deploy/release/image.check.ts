import { existsSync } from 'node:fs';
import { cp, mkdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import {
  findBinary,
  freePort,
  inProject,
  run,
  startProcess,
  tempFolder,
} from '../../../scripts/harness/index.js';
import { freshDatabase, sharedRedisUrl } from '../../support/servers.js';
import { expectDemoMenu, userEnv } from './support.js';

// What can be checked without a container engine.
vi.setConfig({ testTimeout: 600_000 });

const folder = tempFolder('image');
const context = join(folder.path, 'context');
afterAll(folder.remove);

async function composeConfig() {
  const standalone = findBinary('docker-compose');
  const args = [...(standalone ? [] : ['compose']), 'config', '--format', 'json'];
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, HOST: 'x86_64-conda-linux-gnu' };
  return JSON.parse(await run(standalone ?? 'docker', args, { cwd: context, env }));
}

/** Runs each stage's COPY and RUN steps in an empty folder, and returns the last stage's. */
async function replay(dockerfile: string) {
  const stages = new Map<string | undefined, string>();
  let cwd = '';
  for (const line of dockerfile.replaceAll('\\\n', '').split('\n')) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM') {
      await mkdir((cwd = join(folder.path, `stage-${stages.size}`)));
      stages.set(words[2], cwd);
    } else if (instruction === 'RUN') {
      const command = words.join(' ').replace(/chown \S+/, 'ls'); // Only root may give a file away.
      await run('sh', ['-c', command], { cwd, env: userEnv() });
    } else if (instruction === 'COPY') {
      const from = words[0]!.startsWith('--from=') ? stages.get(words.shift()!.slice(7))! : context;
      const target = words.pop()!;
      for (const source of words) {
        const to = join(cwd, target, target.endsWith('/') ? basename(source) : '');
        await cp(join(from, source.replace(/^\/app/, '')), to, {
          recursive: true,
          verbatimSymlinks: true,
        });
      }
    }
  }
  return cwd;
}

beforeAll(async () => {
  const allowed = (await readFile(inProject('.dockerignore'), 'utf8')).match(/(?<=^!).+/gm)!;
  for (const path of [...allowed, 'docker-compose.yml']) {
    await cp(inProject(path), join(context, path), { recursive: true });
  }
  await cp(inProject('.env.example'), join(context, '.env'));
});

it('compose accepts the file, and publishes only nginx, on loopback, whatever HOST is', async () => {
  const services = Object.entries<any>((await composeConfig()).services);
  const published = services.flatMap(([name, { ports = [] }]) =>
    ports.map((port: any) => `${name} ${port.host_ip}:${port.published}`),
  );
  expect(published).toEqual(['nginx 127.0.0.1:3000']);
});

it("the Dockerfile's steps give a folder that serves with compose's settings", async () => {
  const dockerfile = await readFile(inProject('Dockerfile'), 'utf8');
  const cwd = await replay(dockerfile);
  expect(existsSync(join(cwd, 'node_modules/typescript'))).toBe(false);

  const { entrypoint, environment } = (await composeConfig()).services.catalog;
  const env = {
    ...environment,
    PATH: process.env.PATH,
    HOST: '127.0.0.1',
    PORT: String(await freePort()),
    DATA_DIR: join(cwd, 'data'),
    DATABASE_URL: await freshDatabase(),
    REDIS_URL: sharedRedisUrl(),
  };
  const replica = startProcess(entrypoint[0], entrypoint.slice(1), { cwd, env });
  await expectDemoMenu(replica, env.PORT);

  const [command, ...args] = JSON.parse(/CMD (\[.*\])/.exec(dockerfile)![1]!);
  await run(command, args, { env });
  expect(await replica.stop()).toBe(0);
  await expect(run(command, args, { env })).rejects.toThrow('ended with 1');
});
