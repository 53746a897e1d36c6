import { Table, type MigrationInterface, type QueryRunner } from 'typeorm';
import { columnsFor } from './columns.js';

export class Events1798000000008 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const { id, integer, boolean, string, text } = await columnsFor(runner);
    const actor = string('actor', { length: '64', isNullable: true });
    // `size` lets a query bound what it is about to fetch, without reading the text.
    const tables = [
      new Table({
        name: 'event_outbox',
        columns: [
          id('id'),
          integer('created_at'),
          boolean('of_catalog'),
          integer('size'),
          text('events'),
        ],
      }),
      new Table({
        name: 'event_feed',
        columns: [
          integer('id', { isPrimary: true }),
          integer('first_id'),
          integer('count'),
          integer('nonce'),
          string('type', { length: '32' }),
          integer('created_at'),
          integer('size'),
          text('events'),
        ],
        indices: [
          { name: 'event_feed_first', columnNames: ['first_id'], isUnique: true },
          { name: 'event_feed_type', columnNames: ['type', 'id', 'count', 'size'] },
        ],
      }),
    ];
    for (const table of tables) await runner.createTable(table, true);
    await runner.query(`REPLACE INTO event_feed
      (id, first_id, count, nonce, type, created_at, size, events) VALUES (0, 0, 1, 0, '', 0, 0, '')`);

    // Every database adds such a column at once. TypeORM's `addColumn` would copy SQLite's table.
    if (await runner.hasColumn('stock_movement', 'actor')) return;
    const charset = actor.charset
      ? `CHARACTER SET ${actor.charset} COLLATE ${actor.collation}`
      : '';
    await runner.query(`ALTER TABLE stock_movement ADD COLUMN actor varchar(64) ${charset} NULL`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE stock_movement DROP COLUMN actor');
    for (const table of ['event_feed', 'event_outbox']) await runner.dropTable(table);
  }
}
