import Libsql from 'libsql';
import { createConnection } from 'mysql2/promise';
import { join } from 'node:path';
import type { Env } from '../../scripts/harness/index.js';

/** The catalog and stock tables that a product import writes, parents first. */
const TABLES = [
  'category',
  'product',
  'product_content',
  'product_variant',
  'product_category',
  'product_extra',
  'product_variant_extra',
  'stock_item',
  'stock_movement',
];
const ROWS_PER_INSERT = 1000;

interface Connection {
  query(sql: string, values?: unknown[]): Promise<unknown>;
  close(): unknown;
}

async function connect({ DATABASE_URL, DATA_DIR = '' }: Env): Promise<Connection> {
  if (DATABASE_URL) {
    const mysql = await createConnection({ uri: DATABASE_URL, allowPublicKeyRetrieval: true });
    return {
      query: async (sql, values) => (await mysql.query(sql, values))[0],
      close: () => mysql.end(),
    };
  }
  const sqlite = new Libsql(join(DATA_DIR, 'catalog.sqlite'));
  sqlite.exec('PRAGMA synchronous = FULL');
  return {
    async query(sql, values = []) {
      const statement = sqlite.prepare(sql);
      return statement.reader ? statement.all(values) : statement.run(values);
    },
    close: () => sqlite.close(),
  };
}

/** Copies an imported catalog into an empty one, and gives the seconds that the INSERTs alone took. */
export async function timePlainInserts(imported: Env, empty: Env): Promise<number> {
  const [from, to] = [await connect(imported), await connect(empty)];
  const inserts: [string, unknown[]][] = [];
  for (const table of TABLES) {
    const rows = (await from.query(`SELECT * FROM ${table}`)) as object[];
    const columns = Object.keys(rows[0] ?? {});
    const tuple = `(${columns.map(() => '?').join()})`;
    for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
      const chunk = rows.slice(start, start + ROWS_PER_INSERT);
      const sql = `INSERT INTO ${table} (${columns.join()}) VALUES ${chunk.map(() => tuple).join()}`;
      inserts.push([sql, chunk.flatMap(Object.values)]);
    }
  }
  const start = performance.now();
  await to.query('BEGIN');
  for (const [sql, values] of inserts) await to.query(sql, values);
  await to.query('COMMIT');
  const seconds = (performance.now() - start) / 1000;
  await Promise.all([from.close(), to.close()]);
  return seconds;
}
