import { beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { Database } from '../../src/platform/database/database.js';
import { Overload } from '../../src/platform/overload.js';
import { describeShop } from '../support/shop.js';
import { gate, times } from '../support/steps.js';
import { logged } from './support.js';

describeShop('Database', (shop) => {
  const database = () => shop.app.get(Database);
  const INSERT = "INSERT INTO person (username, email) VALUES (?, 'a@example.com')";
  const count = () =>
    database().read(async (db) => (await db.query('SELECT COUNT(*) AS n FROM person'))[0].n);

  beforeAll(() => shop.sql('CREATE TABLE person (username VARCHAR(50), email VARCHAR(50))'));
  beforeEach(() => shop.sql('DELETE FROM person'));

  test('of 50 parallel writes with one rollback, 49 survive', async () => {
    const write = (n: number) =>
      database().transaction(async (tx) => {
        await tx.query(INSERT, [`user${n}`]);
        await new Promise(setImmediate);
        if (n === 25) throw new Error('rolled back');
      });
    await Promise.allSettled(times(50, write));
    expect(await count()).toBe(49);
  });

  test('a read neither waits for an open transaction nor sees into it', async () => {
    const [written, finish] = [gate(), gate()];
    const open = database().transaction(async (tx) => {
      await tx.query(INSERT, ['pending']);
      expect(await count()).toBe(1);
      written.open();
      await finish.opened;
    });
    await written.opened;
    expect(await count()).toBe(0);
    finish.open();
    await open;
    expect(await count()).toBe(1);
  });

  test('a snapshot does not see a commit made after its first statement', async () => {
    const started = gate();
    const written = started.opened.then(() => shop.sql(INSERT, ['later']));
    const counts = await database().snapshot(async () => {
      const first = await count();
      started.open();
      await written;
      return [first, await count()];
    });
    expect(counts).toEqual([0, 0]);
  });

  test('work that overruns its time is a 503, and never commits', async () => {
    const finish = gate();
    const slow = database().transaction(
      (tx) => tx.query(INSERT, ['late']).then(() => finish.opened),
      { timeoutMs: 250 },
    );
    await expect(slow).rejects.toMatchObject({ status: 503, code: 'database_busy' });
    finish.open();
    expect(await shop.sql('SELECT * FROM person')).toEqual([]);
  });

  test('a snapshot refuses to join a call that would not isolate it', async () => {
    const snapshot = () => database().snapshot(count);
    await expect(database().read(snapshot)).rejects.toThrow('snapshot inside a read');
    await expect(database().transaction(snapshot)).rejects.toThrow('snapshot inside a write');
    expect(await database().snapshot(snapshot)).toBe(0);
  });

  test('a key that is a duplicate on every rerun is a logged 500', async () => {
    // An index that the code does not know of, so that no check of its own refuses the user.
    await shop.sql('CREATE UNIQUE INDEX one_name ON user (display_name)');
    const drop = `DROP INDEX one_name${shop.backend === 'mysql' ? ' ON user' : ''}`;
    onTestFinished(async () => void (await shop.sql(drop)));
    const errors = logged('error');
    const create = (username: string) =>
      shop.admin
        .post('/users')
        .send({ username, email: `${username}@example.com`, displayName: 'Twin' });
    await create('first').expect(201);
    await create('second').expect(500, /internal_error/);
    expect(errors('A request failed')).toEqual([expect.stringMatching(/Duplicate|UNIQUE/)]);
    const { text } = await shop.admin.get('/metrics');
    expect(text).toContain('catalog_database_reruns_total{reason="constraint"} 4');
  });

  const serialized = (work: () => Promise<unknown>) =>
    database().serializeWrites(() => database().transaction(work, { timeoutMs: 60_000 }));

  test('serialized writes are bounded in number and in time, and then go on', async () => {
    const finish = gate();
    const first = serialized(() => finish.opened);
    const waiting = times(1001, () => serialized(count).catch((error) => error.code));
    expect(await waiting.pop()).toBe('overloaded');
    expect(new Set(await Promise.all(waiting))).toEqual(new Set(['database_busy']));
    expect(shop.app.get(Overload).totals).toMatchObject({
      write_queue_full: 1,
      write_queue_timeout: 1000,
    });
    finish.open();
    await first;
    expect(await serialized(count)).toBe(0);
  });

  test('other writes wait for at most one serialized write', async () => {
    const order: string[] = [];
    const note = (name: string) => async () => void order.push(name);
    const finish = gate();
    const writes = [
      serialized(() => finish.opened),
      ...times(5, () => serialized(note('catalog'))),
    ];
    const other = database().transaction(note('other'));
    if (shop.backend === 'mysql') await other;
    finish.open();
    await Promise.all([...writes, other]);
    expect(order[0]).toBe('other');
  });

  test("a serialized write's turn ends with its transaction", async () => {
    const [committed, finish] = [gate(), gate()];
    const lingering = database().serializeWrites(async () => {
      await database().transaction(count);
      committed.open();
      await finish.opened;
    });
    await committed.opened;
    await shop.admin.post('/categories').send({ name: 'Next' }).expect(201);
    finish.open();
    await lingering;
  });

  test('a missing guard row is put back by the next catalog write', async () => {
    await shop.sql('DELETE FROM catalog_guard');
    await shop.admin.post('/categories').send({ name: 'Guarded' }).expect(201);
    expect(await shop.sql('SELECT id FROM catalog_guard')).toEqual([{ id: 1 }]);
  });
});
