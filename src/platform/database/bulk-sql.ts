import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { EntityManager } from 'typeorm';

export type SqlValue = string | number | null;

/** Column names to values. All rows of one call have the same columns, in the same order. */
export type SqlRow = Record<string, SqlValue>;

/**
 * With a dozen columns, well under SQLite's 32,766 parameters. And from 1,000 values on, MariaDB
 * turns an IN list into a join, which locks in no fixed order.
 */
const ROWS_PER_STATEMENT = 500;
/** A CASE tries its branches one by one, so a longer one costs more for each row. */
const ROWS_PER_UPDATE = 100;
/** Encoded and escaped, still well under MariaDB's default packet limit of 16 MB. */
const CHARACTERS_PER_STATEMENT = 1_000_000;

export const placeholders = (count: number): string => Array<string>(count).fill('?').join(',');

/** Runs `select`, which ends in a column name, for the rows where that column is one of `values`. */
export async function selectIn<Row>(
  db: EntityManager,
  select: string,
  values: Iterable<SqlValue>,
  rest = '',
): Promise<Row[]> {
  const found: Row[][] = [];
  for await (const chunk of chunksOf(values)) {
    found.push(await db.query(`${select} IN (${placeholders(chunk.length)}) ${rest}`, chunk));
  }
  return found.flat();
}

export async function deleteIn(
  tx: EntityManager,
  table: string,
  column: string,
  values: Iterable<SqlValue>,
): Promise<void> {
  for await (const chunk of chunksOf(values)) {
    await tx.query(
      `DELETE FROM ${table} WHERE ${column} IN (${placeholders(chunk.length)})`,
      chunk,
    );
  }
}

export async function insertRows(
  tx: EntityManager,
  table: string,
  rows: Iterable<SqlRow>,
  verb: 'INSERT' | 'REPLACE' = 'INSERT',
): Promise<void> {
  for await (const chunk of chunksOf(rows, ROWS_PER_STATEMENT, charactersIn)) {
    const columns = Object.keys(chunk[0]!);
    const tuples = Array<string>(chunk.length).fill(`(${placeholders(columns.length)})`);
    const values: SqlValue[] = [];
    for (const row of chunk) values.push(...Object.values(row));
    await tx.query(
      `${verb} INTO ${table} (${columns.join(',')}) VALUES ${tuples.join(',')}`,
      values,
    );
  }
}

/** Sets the given columns of the rows with these ids. */
export async function updateRows(
  tx: EntityManager,
  table: string,
  rows: Iterable<SqlRow & { id: number }>,
): Promise<void> {
  for await (const chunk of chunksOf(rows, ROWS_PER_UPDATE, charactersIn)) {
    const columns = Object.keys(chunk[0]!).filter((column) => column !== 'id');
    const cases = `CASE id ${'WHEN ? THEN ? '.repeat(chunk.length)}END`;
    const changes = columns.map((column) => `${column} = ${cases}`).join(',');
    await tx.query(`UPDATE ${table} SET ${changes} WHERE id IN (${placeholders(chunk.length)})`, [
      ...columns.flatMap((column) => chunk.flatMap((row) => [row.id, row[column]])),
      ...chunk.map((row) => row.id),
    ]);
  }
}

/** SQLite answers without I/O, so without the pauses a long job would hold up every request. */
export async function* chunksOf<T>(
  items: Iterable<T>,
  maxItems: number = ROWS_PER_STATEMENT,
  sizeOf: (item: T) => number = () => 0,
): AsyncGenerator<T[]> {
  let chunk: T[] = [];
  let size = 0;
  for (const item of items) {
    if (chunk.length === maxItems || size > CHARACTERS_PER_STATEMENT) {
      yield chunk;
      await yieldToEventLoop();
      chunk = [];
      size = 0;
    }
    chunk.push(item);
    size += sizeOf(item);
  }
  if (chunk.length > 0) yield chunk;
}

function charactersIn(row: SqlRow): number {
  let total = 0;
  for (const value of Object.values(row)) if (typeof value === 'string') total += value.length;
  return total;
}
