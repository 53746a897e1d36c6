import { Table, type MigrationInterface, type QueryRunner } from 'typeorm';
import { columnsFor } from './columns.js';

// There are no foreign keys: no stock row is ever deleted, and each check would cost every sale.
export class Stock1798000000003 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const { id, integer, boolean, string, text } = await columnsFor(runner);
    const key = { isPrimary: true };
    const optional = { isNullable: true };
    const short = { length: '32' };
    const tables = [
      new Table({
        name: 'stock_item',
        columns: [
          string('sku', key),
          string('inventory_policy', short),
          integer('on_hand'),
          integer('reserved'),
          boolean('retired'),
        ],
      }),
      new Table({
        name: 'stock_operation',
        columns: [
          id('id'),
          string('idempotency_key'),
          string('fingerprint', short),
          text('answer'),
          integer('created_at'),
        ],
        indices: [
          { name: 'stock_operation_key', columnNames: ['idempotency_key'], isUnique: true },
        ],
      }),
      new Table({
        name: 'stock_movement',
        columns: [
          id('id'),
          string('sku'),
          string('type', short),
          integer('on_hand_delta'),
          integer('reserved_delta'),
          string('reason', optional),
          string('reference', optional),
          integer('operation_id', optional),
          integer('created_at'),
        ],
        indices: [
          { name: 'stock_movement_sku', columnNames: ['sku', 'id'] },
          { name: 'stock_movement_reference', columnNames: ['reference', 'id'] },
        ],
      }),
      new Table({
        name: 'stock_reservation',
        columns: [
          integer('id', key),
          string('status', short),
          string('reference', optional),
          integer('expires_at'),
          integer('created_at'),
        ],
        indices: [
          { name: 'stock_reservation_due', columnNames: ['status', 'expires_at'] },
          { name: 'stock_reservation_status', columnNames: ['status', 'id'] },
          { name: 'stock_reservation_reference', columnNames: ['reference', 'id'] },
        ],
      }),
      new Table({
        name: 'stock_reservation_line',
        columns: [
          integer('reservation_id', key),
          integer('position', key),
          string('sku'),
          integer('quantity'),
          integer('held'),
        ],
        indices: [{ name: 'stock_reservation_line_sku', columnNames: ['sku', 'reservation_id'] }],
      }),
    ];
    for (const table of tables) await runner.createTable(table, true);
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const table of ['reservation_line', 'reservation', 'movement', 'operation', 'item']) {
      await runner.dropTable(`stock_${table}`);
    }
  }
}
