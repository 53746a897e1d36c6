import type { IdSource } from '../cache/index.js';
import type { Database } from '../platform/database/database.js';

/** The `id` column of a table, for `CacheService.idFilter`. */
export function tableIds(database: Database, table: string): IdSource {
  const select = async (column: string, rest = ''): Promise<number[]> => {
    const sql = `SELECT ${column} AS n FROM ${table} ${rest}`;
    const rows = await database.read((db) => db.query<{ n: number }[]>(sql));
    return rows.map(({ n }) => n);
  };
  return {
    count: async () => (await select('COUNT(*)'))[0]!,
    idsAfter: (after, limit) => select('id', `WHERE id > ${after} ORDER BY id LIMIT ${limit}`),
  };
}
