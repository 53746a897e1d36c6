import type { MigrationInterface, QueryRunner } from 'typeorm';
import { ALL, bucketsWritten } from '../tags.js';
import { advanceClock, familyOf } from './clock-sql.js';

/** Makes the cache's tables. List it in your DataSource's `migrations`. Safe to run again. */
export class CacheClockMigration implements MigrationInterface {
  readonly name = 'CacheClock1798000000000';

  async up(runner: QueryRunner): Promise<void> {
    const family = familyOf(runner.dataSource);
    const create = (table: string, columns: string): Promise<unknown> =>
      runner.query(`CREATE TABLE IF NOT EXISTS ${table} (${columns})`);
    const tagColumns = 'bucket INTEGER PRIMARY KEY, v BIGINT NOT NULL';

    await create('cache_clock', 'id INTEGER PRIMARY KEY, v BIGINT NOT NULL');
    if (family === 'mysql') {
      await create('cache_tag', `${tagColumns}, INDEX cache_tag_v (v)`);
      const position = 'file VARCHAR(255) NOT NULL, position BIGINT NOT NULL';
      await create('cache_binlog', `id INTEGER PRIMARY KEY, ${position}`);
    } else {
      await create('cache_tag', tagColumns);
      await runner.query('CREATE INDEX IF NOT EXISTS cache_tag_v ON cache_tag (v)');
    }
    const rows = await runner.manager.query<unknown[]>('SELECT v FROM cache_clock');
    if (rows.length === 0) await runner.query('INSERT INTO cache_clock (id, v) VALUES (1, 0)');
    // Voids whatever an earlier database left in the same Redis.
    await advanceClock(runner.manager, family, bucketsWritten([ALL]));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE IF EXISTS cache_binlog');
    await runner.query('DROP TABLE cache_tag');
    await runner.query('DROP TABLE cache_clock');
  }
}
