import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import {
  databaseName,
  inProject,
  SEARCH_PATH,
  run,
  runCli,
  startCluster,
  tempFolder,
} from '../../scripts/harness/index.js';
import { sharedServers } from '../support/servers.js';
import { apiOf, forThisTest } from './support.js';

it('the backup and restore in docs/operations.md bring back the shop as it was', async () => {
  const cluster = await forThisTest(
    startCluster({ ...(await sharedServers()), replicas: 1, nginx: false }),
  );
  const replica = cluster.replicas[0]!;
  const api = apiOf(cluster.url, cluster.adminToken);

  const folder = tempFolder('backup');
  onTestFinished(folder.remove);
  const { hostname, port, username, password } = new URL(cluster.databaseUrl);
  await writeFile(
    join(folder.path, 'login.cnf'),
    `[client]\nhost=${hostname}\nport=${port}\nuser=${username}\npassword=${password}\n`,
  );
  const env = {
    PATH: SEARCH_PATH.join(':'),
    DB: databaseName(cluster.databaseUrl),
  };
  const page = await readFile(inProject('docs/operations.md'), 'utf8');
  const section = page.slice(page.indexOf('## Backup and restore'));
  const [backUp, restore] = [...section.matchAll(/```sh\n(.*?)```/gs)].map(
    ([, commands]) =>
      () =>
        run('sh', ['-ec', commands!], { cwd: folder.path, env }),
  );

  const user = await api.create('/users', {
    username: 'ada',
    email: 'a@example.com',
    displayName: '艾达 🌱',
  });
  const sku = await api.stockUp(10);
  const sale = await api.order(sku, 'before-the-backup');
  await backUp!();

  await api.send('PATCH', `/users/${user.id}`, { displayName: 'Lost' });
  await api.get(`/users/${user.id}`); // Redis now holds a copy that the backup never had.
  await api.order(sku);

  await replica.terminate();
  await restore!();
  await replica.restart();

  // Any write moves the clock past that copy's stamp, so its stamp no longer gives it away.
  await api.create('/categories', { name: 'Tents' });
  expect((await api.get(`/users/${user.id}`)).body).toEqual(user);
  expect((await api.order(sku, 'before-the-backup')).body).toEqual(sale.body);
  expect(await api.onHand(sku)).toBe(9);
  expect(await runCli(['audit'], cluster.env)).toMatchObject({ code: 0 });
});
