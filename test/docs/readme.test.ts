import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  freePort,
  inProject,
  startProcess,
  startReplica,
  tempFolder,
} from '../../scripts/harness/index.js';
import { clientOf } from '../support/shop.js';
import { runAsWritten } from './support.js';

const read = (path: string) => readFileSync(inProject(path), 'utf8');

test("the README's tour works as written", async () => {
  const replica = await startReplica({}, { args: ['--demo'] });
  onTestFinished(async () => void (await replica.stop()));
  const [, tour] = /## A tour.*?```sh\n(.*?)```/s.exec(read('README.md'))!;

  await runAsWritten(tour, replica);
});

test("the README's one command starts an empty shop, and leaves the demo's data alone", async () => {
  const [, command] = /## Your own shop.*?```sh\n(.*?)\n```/s.exec(read('README.md'))!;
  const folder = tempFolder('newcomer');
  for (const name of ['package.json', 'dist'])
    symlinkSync(inProject(name), join(folder.path, name));
  const PORT = String(await freePort());
  const env = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: folder.path,
    PORT,
    npm_config_update_notifier: 'false',
  };
  const shop = startProcess('sh', ['-c', command!], { cwd: folder.path, env });
  onTestFinished(async () => void (await shop.stop(), await folder.remove()));
  await shop.waitForOutput(/Listening on/);

  const token = readFileSync(join(folder.path, 'data/my-shop/admin-token'), 'utf8').trim();
  const admin = clientOf(`http://127.0.0.1:${PORT}`, token);
  await admin.get('/admin/categories').expect(200, []);
  await admin.get('/admin/products').expect(200, { items: [], nextCursor: null });
  expect(readdirSync(join(folder.path, 'data'))).toEqual(['my-shop']);
});

test('every link in the pages leads somewhere, in the package too', () => {
  const packed = ['README.md', ...JSON.parse(read('package.json')).files];
  const pages = readdirSync(inProject('docs')).filter((name) => name.endsWith('.md'));
  const anchorsOf = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = ['README.md', ...pages.map((name) => `docs/${name}`)].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        if (!packed.includes(target.split('/')[0])) return true;
        return !existsSync(inProject(target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
