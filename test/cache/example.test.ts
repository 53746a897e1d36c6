import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { expect, onTestFinished, test } from 'vitest';
import { inProject, queryDatabase, startReplica } from '../../scripts/harness/index.js';
import { freshDatabase, sharedRedisUrl } from '../support/servers.js';
import { clientOf } from '../support/shop.js';

const TSX = createRequire(import.meta.url).resolve('tsx');

test('two copies of the example share a cached brand, and both see it renamed', async () => {
  const DATABASE_URL = await freshDatabase();
  async function start() {
    const copy = await startReplica(
      {
        DATABASE_URL,
        REDIS_URL: sharedRedisUrl(),
        TSX_TSCONFIG_PATH: inProject('examples/tsconfig.json'),
      },
      { entry: 'examples/cache/main.ts', execArgv: ['--import', TSX], readyPath: '/brands/2' },
    );
    onTestFinished(async () => void (await copy.stop()));
    return clientOf(copy.url);
  }
  const [first, second] = [await start(), await start()];

  await first.get('/brands/1').expect({ id: 1, name: 'Acme' });
  await second.get('/brands').expect(/Acme/);
  // Only a cached copy can still have the old name.
  await queryDatabase(DATABASE_URL, "UPDATE brand SET name = 'Unseen' WHERE id = 1");
  await second.get('/brands/1').expect({ id: 1, name: 'Acme' });

  await first.patch('/brands/1').send({ name: 'Apex' }).expect(200);
  await second.get('/brands/1').expect({ id: 1, name: 'Apex' });
  await second.get('/brands').expect(/Apex/);

  await first.get('/brands/3').expect(404);
  await first.patch('/brands/3').send({ name: 'Nobody' }).expect(404);
  await first.patch('/brands/1').send({ name: '' }).expect(400);
});

test("the code in the library's page is the example's", async () => {
  const squeeze = (code: string) => code.replace(/[\s,;]/g, '');
  const read = (...path: string[]) => readFile(inProject(path.join('/')), 'utf8');
  const files = await readdir(inProject('examples/cache'));
  const example = await Promise.all(files.map((file) => read('examples/cache', file)));
  const blocks = [...(await read('docs/cache-library.md')).matchAll(/```ts\n(.*?)```/gs)];
  expect(blocks).not.toEqual([]);
  for (const [, code] of blocks) expect(squeeze(example.join())).toContain(squeeze(code));
});
