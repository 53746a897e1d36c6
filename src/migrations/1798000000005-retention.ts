import { Table, type MigrationInterface, type QueryRunner } from 'typeorm';
import { columnsFor } from './columns.js';

export class Retention1798000000005 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const { integer, string } = await columnsFor(runner);
    const key = { isPrimary: true };
    const tables = [
      // For each task, the id up to which it has done its table.
      new Table({
        name: 'stock_retention',
        columns: [string('task', { ...key, length: '32' }), integer('last_id')],
      }),
      // For each SKU, the ledger row into which its old rows are folded.
      new Table({ name: 'stock_balance', columns: [string('sku', key), integer('movement_id')] }),
    ];
    for (const table of tables) await runner.createTable(table, true);
    await runner.query('DELETE FROM stock_retention');
    await runner.query(
      "INSERT INTO stock_retention (task, last_id) VALUES ('pack', 0), ('fold', 0)",
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const table of ['stock_balance', 'stock_retention']) await runner.dropTable(table);
  }
}
