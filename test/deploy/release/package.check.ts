import { cp, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import {
  freePort,
  inProject,
  run,
  startProcess,
  tempFolder,
} from '../../../scripts/harness/index.js';
import { sharedRedisUrl } from '../../support/servers.js';
import { CACHE_NEIGHBOURS, installedCache } from './installed-cache.js';
import { expectDemoMenu, userEnv } from './support.js';

// These checks clone the repository, so they see what is committed.
vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });

const folder = tempFolder('package');
const clone = join(folder.path, 'clone');
const npm = (cwd: string, ...args: string[]) => run('npm', args, { cwd, env: userEnv() });
const manifest = JSON.parse(await readFile(inProject('package.json'), 'utf8'));

async function expectDemoFrom(cwd: string, command: string, args: string[], settings = {}) {
  const PORT = String(await freePort());
  const shop = startProcess(command, args, { cwd, env: userEnv({ PORT, ...settings }) });
  await expectDemoMenu(shop, PORT).finally(shop.stop);
}

beforeAll(() => run('git', ['clone', inProject(), clone]));
afterAll(folder.remove);

it('a fresh clone serves the demo shop after `npm ci && npm start`', async () => {
  await expectDemoFrom(clone, 'sh', ['-c', 'npm ci && npm start']);
});

describe.each(['tarball', 'git'])('installed from a %s', (source) => {
  const app = join(folder.path, source);
  const bin = join(app, 'node_modules/.bin/catalog-service');

  beforeAll(async () => {
    await mkdir(app);
    await writeFile(join(app, 'package.json'), '{"type":"module","private":true}');
    if (source === 'tarball') await npm(clone, 'pack');
    const tarball = join(clone, `${manifest.name}-${manifest.version}.tgz`);
    const versions = { ...manifest.dependencies, ...manifest.devDependencies };
    const neighbours = ['@nestjs/common', '@nestjs/core', '@types/node', 'typescript'];
    if (source === 'tarball') neighbours.push(...CACHE_NEIGHBOURS);
    await npm(
      app,
      'install',
      source === 'tarball' ? tarball : `git+file://${clone}`,
      ...neighbours.map((name) => `${name}@${versions[name]}`),
    );
  });

  it('the bin has --version and --help, and serves the demo shop', async () => {
    expect((await run(bin, ['--version'])).trim()).toBe(manifest.version);
    expect(await run(bin, ['--help'])).toMatch(/(?=.*import)(?=.*migrate)(?=.*audit)/s);
    await expectDemoFrom(app, bin, [], { SEED_DEMO: 'true' });
  });

  it('catalog-service/lock works, with types, in another Nest app', async () => {
    await cp(inProject('test/deploy/release/fixtures'), app, { recursive: true });
    await run(join(app, 'node_modules/.bin/tsc'), [], { cwd: app });
    const env = userEnv({ REDIS_URL: sharedRedisUrl() });
    expect(await run(process.execPath, ['app.js'], { cwd: app, env })).toBe('20\n');
  });

  if (source === 'tarball') describe('catalog-service/cache', () => installedCache(app));
});
