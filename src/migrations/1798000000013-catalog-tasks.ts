import { Table, type MigrationInterface, type QueryRunner } from 'typeorm';
import { columnsFor } from './columns.js';

export class CatalogTasks1798000000013 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const { id, string, text } = await columnsFor(runner);
    const table = new Table({
      name: 'catalog_task',
      columns: [id('id'), string('kind', { length: '16' }), text('details')],
    });
    await runner.createTable(table, true);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('catalog_task');
  }
}
