import { beforeAll, beforeEach, expect, test } from 'vitest';
import { Database } from '../../src/platform/database/database.js';
import { gate, times } from '../cache/support.js';
import { describeShop } from '../support/shop.js';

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
});
