import { Table, type MigrationInterface, type QueryRunner, type TableOptions } from 'typeorm';
import { columnsFor, type Columns } from './columns.js';

const key = { isPrimary: true };
const optional = { isNullable: true };

/**
 * Version 0.1.0 deletes and reinserts a product's content and variant rows on every edit. So these
 * fields have tables of their own, whose only foreign key is to `product`.
 */
function extraTables({ integer, string, text }: Columns): TableOptions[] {
  const shared = [string('external_id', optional), text('metadata', optional)];
  const tables = {
    product_extra: [...shared, text('attributes', optional)],
    product_variant_extra: [string('sku', key), ...shared, integer('weight_grams', optional)],
  };
  return Object.entries(tables).map(([name, columns]) => ({
    name,
    columns: [integer('product_id', key), ...columns],
    indices: [{ name: `${name}_external_id`, columnNames: ['external_id'], isUnique: true }],
    foreignKeys: [
      {
        name: `${name}_product`,
        columnNames: ['product_id'],
        referencedTableName: 'product',
        referencedColumnNames: ['id'],
        onDelete: 'CASCADE',
      },
    ],
  }));
}

export class ProductFields1798000000009 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const table of extraTables(await columnsFor(runner))) {
      await runner.createTable(new Table(table), true);
    }
    if (await runner.hasColumn('product', 'listed')) return;
    // Every database adds a last column without copying rows. TypeORM would copy them on SQLite.
    await runner.query('ALTER TABLE product ADD COLUMN listed BOOLEAN NOT NULL DEFAULT 1');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE product DROP COLUMN listed');
    for (const { name } of extraTables(await columnsFor(runner))) await runner.dropTable(name);
  }
}
