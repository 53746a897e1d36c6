import { Table, type MigrationInterface, type QueryRunner, type TableOptions } from 'typeorm';
import { columnsFor, type Columns } from './columns.js';

const key = { isPrimary: true };
const optional = { isNullable: true };
const zero = { default: 0 };
const blank = { default: "''" };

function categoryTables({ id, integer, boolean, string }: Columns): TableOptions[] {
  return [
    {
      name: 'catalog_guard',
      columns: [integer('id', key), integer('revision', zero), integer('last_category_id', zero)],
    },
    {
      // No foreign key points here, so the table can be loaded in any order, and truncated.
      name: 'category',
      columns: [
        id('id'),
        string('name'),
        integer('parent_id', optional),
        integer('sort', zero),
        boolean('visible', { default: 1 }),
      ],
      indices: [{ name: 'category_parent', columnNames: ['parent_id'] }],
    },
  ];
}

function productTable({ id, integer, boolean, string, text }: Columns, now: string): TableOptions {
  return {
    name: 'product',
    columns: [
      id('id'),
      string('name'),
      boolean('published', { default: 1 }),
      string('slug', optional),
      string('vendor', optional),
      string('currency', { ...optional, length: '3' }),
      integer('created_at', { default: now }),
      integer('updated_at', { default: now }),
      integer('price_key', zero),
      string('name_key', blank),
      string('keyed_name', optional),
      text('keywords', optional),
    ],
    indices: [
      { name: 'product_slug', columnNames: ['slug'], isUnique: true },
      { name: 'product_by_price', columnNames: ['price_key', 'id'] },
      { name: 'product_by_name', columnNames: ['name_key', 'id'] },
    ],
  };
}

function productParts({ integer, string, text }: Columns): TableOptions[] {
  const parts: TableOptions[] = [
    {
      // Apart from `product`, so that a search does not read past every description.
      name: 'product_content',
      columns: [
        integer('product_id', key),
        text('tags', optional),
        text('images', optional),
        text('description', optional),
      ],
    },
    {
      name: 'product_variant',
      columns: [
        integer('product_id', key),
        integer('position', { ...key, ...zero }),
        string('sku'),
        integer('price_e4', zero),
        integer('compare_at_price_e4', optional),
        string('barcode', optional),
        text('image', optional),
        text('options', optional),
        string('inventory_policy', { length: '16', default: "'deny'" }),
      ],
      indices: [{ name: 'product_variant_sku', columnNames: ['sku'], isUnique: true }],
    },
    {
      name: 'product_category',
      columns: [
        integer('product_id', key),
        integer('category_id', key),
        integer('position', zero),
        integer('price_key', zero),
        string('name_key', blank),
      ],
      indices: [
        { name: 'category_by_id', columnNames: ['category_id', 'product_id'] },
        { name: 'category_by_price', columnNames: ['category_id', 'price_key', 'product_id'] },
        { name: 'category_by_name', columnNames: ['category_id', 'name_key', 'product_id'] },
      ],
    },
  ];
  return parts.map((part) => ({
    ...part,
    foreignKeys: [
      {
        name: `${part.name}_product`,
        columnNames: ['product_id'],
        referencedTableName: 'product',
        referencedColumnNames: ['id'],
        onDelete: 'CASCADE',
      },
    ],
  }));
}

async function tablesFor(runner: QueryRunner): Promise<TableOptions[]> {
  const columns = await columnsFor(runner);
  const seconds = runner.dataSource.options.type === 'mysql' ? 'UNIX_TIMESTAMP()' : 'unixepoch()';
  const product = productTable(columns, `(${seconds} * 1000)`);
  return [...categoryTables(columns), product, ...productParts(columns)];
}

export class Catalog1798000000004 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const table of await tablesFor(runner)) await runner.createTable(new Table(table), true);
    await runner.query('REPLACE INTO catalog_guard (id) VALUES (1)');
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const { name } of (await tablesFor(runner)).reverse()) await runner.dropTable(name);
  }
}
