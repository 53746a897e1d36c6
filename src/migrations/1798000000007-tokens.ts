import { Table, type MigrationInterface, type QueryRunner } from 'typeorm';
import { columnsFor } from './columns.js';

export class Tokens1798000000007 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const { id, integer, string } = await columnsFor(runner);
    const short = { length: '64' };
    const token = new Table({
      name: 'api_token',
      columns: [
        id('id'),
        string('name', short),
        string('name_key', short),
        string('scopes'),
        string('digest', short),
        integer('created_at'),
      ],
      // Part of the CREATE TABLE on every database, so a crash cannot leave the table without it.
      uniques: [{ name: 'api_token_name', columnNames: ['name_key'] }],
    });
    await runner.createTable(token, true);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('api_token');
  }
}
