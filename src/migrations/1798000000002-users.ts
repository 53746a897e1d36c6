import { Table, type MigrationInterface, type QueryRunner } from 'typeorm';
import { columnsFor } from './columns.js';

export class Users1798000000002 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const { id, string } = await columnsFor(runner);
    // Lower case can be twice as long: İ becomes i and a combining dot.
    const folded = { isNullable: true, length: '510' };
    const user = new Table({
      name: 'user',
      columns: [
        id('id'),
        string('username'),
        string('email'),
        string('display_name', { isNullable: true }),
        string('username_key', folded),
        string('email_key', folded),
      ],
      indices: [
        { name: 'user_username', columnNames: ['username_key'], isUnique: true },
        { name: 'user_email', columnNames: ['email_key'], isUnique: true },
      ],
    });
    await runner.createTable(user, true);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('user');
  }
}
