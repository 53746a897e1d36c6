import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { satisfies, minVersion } from 'semver';
import { expect, it, onTestFinished } from 'vitest';
import { inProject, run, tempFolder } from '../../scripts/harness/index.js';

const read = (path: string) => readFile(inProject(path), 'utf8');

it('a clone with core.autocrlf=true has scripts that run', async () => {
  const folder = tempFolder('crlf');
  onTestFinished(folder.remove);
  const [origin, clone] = [join(folder.path, 'origin'), join(folder.path, 'clone')];
  const scripts = ['deploy/with-admin-token.sh', '.ci/run', '.env.example'];
  for (const path of ['.gitattributes', ...scripts]) await cp(inProject(path), join(origin, path));
  const git = (...args: string[]) =>
    run('git', args, { cwd: origin, env: { PATH: process.env.PATH } });
  await git('init');
  await git('add', '.');
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Files');
  await git('clone', '-c', 'core.autocrlf=true', origin, clone);

  for (const path of scripts) expect(await readFile(join(clone, path), 'utf8')).not.toContain('\r');
  const options = { cwd: clone, env: { PATH: process.env.PATH, ADMIN_TOKEN: 'given' } };
  expect(await run('sh', [scripts[0]!, 'echo', 'started'], options)).toBe('started\n');
});

it('compose takes no value from HOST, which shells and conda export for their own ends', async () => {
  const variables = (await read('docker-compose.yml')).match(/(?<=\$\{?)[A-Z_]+/g);
  expect(variables).toContain('PUBLISH_ADDRESS');
  expect(variables).not.toContain('HOST');
});

it('every production dependency accepts the oldest Node that `engines` names', async () => {
  const { packages } = JSON.parse(await read('package-lock.json'));
  const oldest = minVersion(JSON.parse(await read('package.json')).engines.node)!;
  const declaring = Object.entries<any>(packages).filter(
    ([, { dev, engines }]) => !dev && engines?.node,
  );
  expect(declaring.length).toBeGreaterThan(1);
  const tooNew = declaring.filter(([, { engines }]) => !satisfies(oldest, engines.node));
  expect(tooNew.map(([path, { engines }]) => `${path} needs ${engines.node}`)).toEqual([]);
});
