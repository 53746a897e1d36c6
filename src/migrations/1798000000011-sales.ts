import { Table, type MigrationInterface, type QueryRunner } from 'typeorm';
import { addColumns } from './add-columns.js';
import { columnsFor } from './columns.js';

export class Sales1798000000011 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const { id, integer, boolean, string, text } = await columnsFor(runner);
    const key = { isPrimary: true };
    const optional = { isNullable: true };
    const short = { length: '32' };
    const tables = [
      new Table({
        name: 'stock_sale',
        columns: [
          id('id'),
          string('name'),
          integer('starts_at'),
          integer('ends_at'),
          boolean('is_exclusive'),
        ],
        indices: [{ name: 'stock_sale_end', columnNames: ['ends_at'] }],
      }),
      new Table({
        name: 'stock_sale_item',
        columns: [
          string('sku', key),
          integer('sale_id', key),
          integer('position'),
          string('price', short),
          string('currency', short),
          integer('quota', optional),
          integer('per_customer', optional),
        ],
        indices: [{ name: 'stock_sale_item_sale', columnNames: ['sale_id', 'position'] }],
      }),
      // Apart from the terms, so that those can be cached while every order changes these.
      new Table({
        name: 'stock_sale_total',
        columns: [string('sku', key), integer('sale_id', key), integer('held'), integer('sold')],
      }),
      new Table({
        name: 'stock_sale_customer',
        columns: [
          string('sku', key),
          integer('sale_id', key),
          string('customer', key),
          integer('units'),
        ],
      }),
      // Version 0.1.0 would reset a new column of stock_reservation.
      new Table({
        name: 'stock_reservation_option',
        columns: [integer('owner_id', key), text('options')],
      }),
      // For each account of the ledger, the row into which its old rows are folded.
      new Table({
        name: 'stock_account',
        columns: [
          string('sku', key),
          string('location', { ...key, length: '64' }),
          integer('sale_id', key),
          string('customer', key),
          integer('movement_id'),
        ],
      }),
    ];
    for (const table of tables) await runner.createTable(table, true);

    if (await runner.hasTable('stock_balance')) {
      await runner.query('DELETE FROM stock_account');
      await runner.query(`INSERT INTO stock_account (sku, location, sale_id, customer, movement_id)
        SELECT sku, 'default', 0, '', movement_id FROM stock_balance`);
      await runner.query('DROP TABLE stock_balance');
    }

    const ofSale = [integer('sale_id', optional), string('customer', optional)];
    await addColumns(runner, 'stock_reservation_line', [
      ...ofSale,
      string('unit_price', { ...optional, ...short }),
    ]);
    await addColumns(runner, 'stock_movement', [
      ...ofSale,
      integer('sale_held_delta', optional),
      integer('sale_sold_delta', optional),
    ]);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`CREATE TABLE stock_balance AS
      SELECT sku, MIN(movement_id) AS movement_id FROM stock_account GROUP BY sku`);
    const added = {
      stock_reservation_line: ['sale_id', 'customer', 'unit_price'],
      stock_movement: ['sale_id', 'customer', 'sale_held_delta', 'sale_sold_delta'],
    };
    for (const [table, columns] of Object.entries(added)) {
      for (const column of columns)
        await runner.query(`ALTER TABLE ${table} DROP COLUMN ${column}`);
    }
    for (const table of ['account', 'reservation_option', 'sale_customer', 'sale_total']) {
      await runner.dropTable(`stock_${table}`);
    }
    for (const table of ['stock_sale_item', 'stock_sale']) await runner.dropTable(table);
  }
}
