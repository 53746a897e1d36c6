import type { EntityManager } from 'typeorm';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { startPostgres } from '../../scripts/harness/index.js';
import {
  Cacheable,
  CacheClockMigration,
  CacheEvict,
  CachePut,
  type CacheService,
  CHECKSUM_MODULUS,
  type ClockStore,
  tagOf,
  TypeOrmClockStore,
} from '../../src/cache/index.js';
import { DatabaseClockStore } from '../../src/caching/database-clock-store.js';
import { DatabaseHealth } from '../../src/platform/database/database-health.js';
import { Database } from '../../src/platform/database/database.js';
import { sharedMysql } from '../support/servers.js';
import { type Backend, startShop } from '../support/shop.js';
import { gate, times } from '../support/steps.js';
import { openCache, openDataSource, sharing, SQLITE } from './library.js';

async function onTypeOrm(options: object, stopServer?: () => Promise<unknown>) {
  const source = await openDataSource(options);
  return {
    source,
    store: new TypeOrmClockStore(source) as ClockStore<EntityManager>,
    select: (sql: string) => source.query(sql),
    stop: () => source.destroy().then(stopServer),
  };
}

async function onService(backend: Backend) {
  const { app, stop } = await startShop(backend, { CACHE_WARM_ON_START: 'false' });
  const [source, database] = [app.get(DataSource), app.get(Database)];
  return {
    source,
    store: new DatabaseClockStore(source, database, app.get(DatabaseHealth)),
    select: (sql: string) => database.read((db) => db.query(sql)),
    stop,
  };
}

const ADAPTERS: Record<string, () => ReturnType<typeof onTypeOrm>> = {
  'TypeORM on SQLite': () => onTypeOrm(SQLITE),
  'TypeORM on MySQL or MariaDB': async () => {
    const server = await sharedMysql();
    return onTypeOrm({ type: server.flavor, url: await server.createDatabase() });
  },
  'TypeORM on PostgreSQL': async () => {
    const { url, stop } = await startPostgres();
    return onTypeOrm({ type: 'postgres', url }, stop);
  },
  'the service on SQLite': () => onService('sqlite'),
  'the service on MySQL or MariaDB': () => onService('mysql'),
};

describe.each(Object.entries(ADAPTERS))('the clock of %s', (_, open) => {
  let db: Awaited<ReturnType<typeof open>>;
  const execute = (...statements: string[]) =>
    db.store.transaction(async (tx) => {
      for (const sql of statements) await tx.query(sql);
    });
  const advance = (...buckets: number[]) =>
    db.store.transaction((tx) => db.store.advance(tx, buckets));
  const latest = async () =>
    Math.max(...(await db.store.poll(0, false)).changes.map(({ version }) => version));

  class Notes {
    constructor(readonly cache: CacheService) {}

    @Cacheable({ prefix: 'note', key: (id: number) => id, tags: (id) => [tagOf('note', id)] })
    async text(id: number): Promise<string> {
      return (await db.select(`SELECT body FROM note WHERE id = ${id}`))[0].body;
    }

    @CacheEvict({ tags: (_: void, id: number) => [tagOf('note', id)] })
    async edit(id: number, body: string, then?: () => Promise<void>) {
      await this.cache.currentTransaction.query(
        `UPDATE note SET body = '${body}' WHERE id = ${id}`,
      );
      await then?.();
    }

    @CachePut({ tags: () => ['note:1'], reload: (notes: Notes) => notes.text(1) })
    async put(body: string) {
      await this.cache.currentTransaction.query(`UPDATE note SET body = '${body}' WHERE id = 1`);
    }
  }
  const replica = async (options = {}) =>
    new Notes((await openCache({ clock: db.store, ...options })).cache);

  /** Returns the function that restores it. */
  async function backUp() {
    const statements: string[] = [];
    for (const table of ['note', 'cache_clock', 'cache_tag']) {
      statements.push(`DELETE FROM ${table}`);
      for (const row of await db.select(`SELECT * FROM ${table}`)) {
        const values = Object.values(row).map((value) => `'${value}'`);
        statements.push(`INSERT INTO ${table} VALUES (${values})`);
      }
    }
    return () => execute(...statements);
  }

  beforeAll(async () => {
    db = await open();
    await execute('CREATE TABLE note (id INTEGER PRIMARY KEY, body VARCHAR(50))');
  });
  beforeEach(async () => {
    await execute('DELETE FROM note', "INSERT INTO note VALUES (1, 'old'), (2, 'old')");
  });
  afterAll(() => db?.stop());

  test('a commit gives its buckets one new version, and a rollback none', async () => {
    const before = await latest();
    const refused = db.store.transaction(async (tx) => {
      await db.store.advance(tx, [7]);
      throw new Error('refused');
    });
    await expect(refused).rejects.toThrow('refused');
    await advance(8, 9);
    const version = await latest();
    const { changes, checksum } = await db.store.poll(before, true);
    expect(changes.filter(({ bucket }) => bucket > 0).sort((a, b) => a.bucket - b.bucket)).toEqual([
      { bucket: 8, version },
      { bucket: 9, version },
    ]);
    expect(await db.store.poll(version, false)).toEqual({ changes: [] });
    const all = (await db.store.poll(0, false)).changes;
    expect(checksum).toBe(all.reduce((sum, each) => sum + (each.version % CHECKSUM_MODULUS), 0));
  });

  test('a poller misses none of 30 concurrent writes', async () => {
    let [after, writing] = [await latest(), true];
    const seen = new Set<number>();
    const writes = Promise.all(times(30, (n) => advance(100 + n))).finally(() => (writing = false));
    for (let last = false; !last; await new Promise(setImmediate)) {
      last = !writing;
      for (const { bucket, version } of (await db.store.poll(after, false)).changes) {
        seen.add(bucket);
        after = Math.max(after, version);
      }
    }
    await writes;
    expect(seen.size).toBe(30);
  });

  test('the migration can run again, and keeps the versions', async () => {
    await advance(5);
    const version = await latest();
    const runner = db.source.createQueryRunner();
    await new CacheClockMigration().up(runner).finally(() => runner.release());
    expect((await db.store.poll(0, false)).changes).toContainEqual({ bucket: 5, version });
  });

  test('another replica reads an evicted or a written-through value at once', async () => {
    const shared = sharing();
    const [a, b] = [await replica(shared), await replica(shared)];
    expect([await a.text(1), await b.text(1), b.cache.counters.loads]).toEqual(['old', 'old', 0]);
    await a.edit(1, 'new');
    expect(await b.text(1)).toBe('new');
    await a.put('newer');
    expect([await b.text(1), b.cache.counters.loads]).toEqual(['newer', 1]);
  });

  test('what a rolled-back write changed does not stay in the cache', async () => {
    const notes = await replica();
    const [written, refuse] = [gate(), gate()];
    await notes.text(2);
    const edit = notes.edit(1, 'never', async () => {
      written.open();
      await refuse.opened;
      throw new Error('refused');
    });
    await written.opened;
    // On one connection, this load sees the open transaction, unless its poll has to wait for it.
    const during = notes.text(1);
    await Promise.race([during, new Promise((resolve) => setTimeout(resolve, 50))]);
    refuse.open();
    await expect(edit).rejects.toThrow('refused');
    await during;
    expect(await notes.text(1)).toBe('old');
  });

  describe.each([0, 3600])('after a restore, with versions %i s ahead', (seconds) => {
    beforeEach(() => execute(`UPDATE cache_clock SET v = v + ${seconds * 1_000_000}`));

    test('neither Redis nor a running replica serves what came after the backup', async () => {
      const shared = sharing();
      const running = await replica(shared);
      const restore = await backUp();
      await running.edit(1, 'lost');
      expect(await running.text(1)).toBe('lost');

      await restore();
      const started = await replica(shared);
      // Moves the clock past the stamp of the lost value.
      await execute('UPDATE cache_clock SET v = v + 10000');
      await started.edit(2, 'new');
      expect([await started.text(1), await running.text(1)]).toEqual(['old', 'old']);
    });
  });

  test('a restore voids a value whose load saw a write before the clock did', async () => {
    const shared = sharing();
    const [a, b] = [await replica(shared), await replica(shared)];
    const restore = await backUp();
    await a.cache.getOrLoad({ prefix: 'note', key: 1, tags: ['note:1'] }, async () => {
      await b.edit(1, 'lost');
      return 'lost';
    });
    await restore();
    expect(await (await replica(shared)).text(1)).toBe('old');
  });

  test('a write to a cached table fails outside the cache, and changes nothing', async () => {
    const subscribers = db.source.subscribers.length;
    const notes = await replica({ tables: ['note'] });
    const note = db.source.driver.escape('note');
    try {
      for (const sql of [
        `UPDATE ${note} SET body = 'x'`,
        "/* why */ insert into note values (3, 'x')",
        '\n DELETE FROM note',
      ]) {
        await expect(execute(sql)).rejects.toThrow(/note is cached/);
      }
      await notes.edit(1, 'new');
      await notes.cache.bypass(() => execute("UPDATE note SET body = 'direct' WHERE id = 2"));
      const rows = await db.select('SELECT body FROM note ORDER BY id');
      expect(rows).toEqual([{ body: 'new' }, { body: 'direct' }]);
    } finally {
      db.source.subscribers.length = subscribers;
    }
  });
});
