import { Table, type MigrationInterface, type QueryRunner } from 'typeorm';
import { columnsFor } from './columns.js';

export class Cache1798000000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const { integer, string } = await columnsFor(runner);
    const key = { isPrimary: true };
    const tables = [
      new Table({ name: 'cache_clock', columns: [integer('id', key), integer('v')] }),
      new Table({
        name: 'cache_tag',
        columns: [integer('bucket', key), integer('v')],
        indices: [{ name: 'cache_tag_v', columnNames: ['v'] }],
      }),
      new Table({
        name: 'cache_binlog',
        columns: [integer('id', key), string('file'), integer('position')],
      }),
    ];
    for (const table of tables) await runner.createTable(table, true);

    // Bucket 0 is the tag that every entry carries. Starting it at "now" voids whatever an earlier
    // database left in the same Redis.
    const now = Date.now() * 1000;
    await runner.query('REPLACE INTO cache_clock (id, v) VALUES (1, ?)', [now]);
    await runner.query('REPLACE INTO cache_tag (bucket, v) VALUES (0, ?)', [now]);
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const table of ['cache_binlog', 'cache_tag', 'cache_clock']) await runner.dropTable(table);
  }
}
