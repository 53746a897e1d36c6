import { Table, type MigrationInterface, type QueryRunner } from 'typeorm';
import { columnsFor } from './columns.js';

export class SaleEvents1798000000016 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const { integer } = await columnsFor(runner);
    const columns = [
      integer('sale_id', { isPrimary: true }),
      integer('announced_end', { isNullable: true }),
    ];
    await runner.createTable(new Table({ name: 'stock_sale_pending', columns }), true);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('stock_sale_pending');
  }
}
