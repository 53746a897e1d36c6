import { Table, type MigrationInterface, type QueryRunner } from 'typeorm';
import { columnsFor } from './columns.js';

export class Webhooks1798000000010 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const { id, integer, string, text } = await columnsFor(runner);
    const optional = { isNullable: true };
    const webhook = new Table({
      name: 'webhook',
      columns: [
        id('id'),
        integer('slot'),
        text('url'),
        text('types', optional),
        text('secrets'),
        string('status'),
        integer('created_at'),
        string('feed_cursor'),
        integer('pending_since', optional),
        integer('last_delivered_at', optional),
        integer('failed_attempts'),
        integer('failing_since', optional),
        integer('retry_at', optional),
        text('last_failure', optional),
        string('deliverer', optional),
        integer('lease_until'),
      ],
      indices: [{ name: 'webhook_slot', columnNames: ['slot'], isUnique: true }],
    });
    await runner.createTable(webhook, true);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('webhook');
  }
}
