import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { EntityManager } from 'typeorm';

export type SqlValue = string | number | null;

export interface Statement {
  sql: string;
  values?: SqlValue[];
}

/** Column names to values. All rows of one call have the same columns, in the same order. */
export type SqlRow = Record<string, SqlValue>;

/** A row to insert may also hold SQL of ours, for the server to evaluate. */
export type NewRow = Record<string, SqlValue | { sql: string }>;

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

/** Completes `start`, which ends in a column name, for the rows where that column is in `values`. */
export function* inStatements(
  start: string,
  values: Iterable<SqlValue>,
  rest = '',
): Generator<Statement> {
  for (const chunk of chunks(values)) {
    yield { sql: `${start} IN (${placeholders(chunk.length)}) ${rest}`, values: chunk };
  }
}

export function insertStatement(table: string, rows: NewRow[]): Statement {
  const columns = Object.keys(rows[0]!);
  const values: SqlValue[] = [];
  const place = (value: NewRow[string]): string => {
    if (typeof value === 'object' && value !== null) return value.sql;
    values.push(value);
    return '?';
  };
  const tuples = rows.map((row) => `(${Object.values(row).map(place).join(',')})`);
  return { sql: `INSERT INTO ${table} (${columns.join(',')}) VALUES ${tuples.join(',')}`, values };
}

export function* insertStatements(table: string, rows: Iterable<NewRow>): Generator<Statement> {
  for (const chunk of chunks(rows, ROWS_PER_STATEMENT, charactersIn)) {
    yield insertStatement(table, chunk);
  }
}

/** Sets the given columns, and no others, of the rows that the column `key` identifies. */
export function* updateStatements(
  table: string,
  rows: Iterable<SqlRow>,
  key = 'id',
): Generator<Statement> {
  for (const chunk of chunks(rows, ROWS_PER_UPDATE, charactersIn)) {
    const columns = Object.keys(chunk[0]!).filter((column) => column !== key);
    const values: SqlValue[] = [];
    const changes = columns.map((column) => {
      const first = chunk[0]![column]!;
      if (chunk.every((row) => row[column] === first)) {
        values.push(first);
        return `${column} = ?`;
      }
      for (const row of chunk) values.push(row[key]!, row[column]!);
      return `${column} = CASE ${key} ${'WHEN ? THEN ? '.repeat(chunk.length)}END`;
    });
    for (const row of chunk) values.push(row[key]!);
    const where = `${key} IN (${placeholders(chunk.length)})`;
    yield { sql: `UPDATE ${table} SET ${changes.join(',')} WHERE ${where}`, values };
  }
}

/** Runs statements one after another, and returns all the rows that they select. */
export async function runAll<Row>(
  db: EntityManager,
  statements: Iterable<Statement>,
): Promise<Row[]> {
  const found: Row[][] = [];
  for await (const { sql, values } of paced(statements)) {
    const reply: unknown = await db.query(sql, values);
    if (Array.isArray(reply)) found.push(reply as Row[]);
  }
  return found.flat();
}

export function selectIn<Row>(
  db: EntityManager,
  select: string,
  values: Iterable<SqlValue>,
  rest = '',
): Promise<Row[]> {
  return runAll(db, inStatements(select, values, rest));
}

export async function deleteIn(
  tx: EntityManager,
  table: string,
  column: string,
  values: Iterable<SqlValue>,
): Promise<void> {
  await runAll(tx, inStatements(`DELETE FROM ${table} WHERE ${column}`, values));
}

export async function insertRows(
  tx: EntityManager,
  table: string,
  rows: Iterable<SqlRow>,
): Promise<void> {
  await runAll(tx, insertStatements(table, rows));
}

export async function updateRows(
  tx: EntityManager,
  table: string,
  rows: Iterable<SqlRow>,
  key = 'id',
): Promise<void> {
  await runAll(tx, updateStatements(table, rows, key));
}

export function* chunks<T>(
  items: Iterable<T>,
  maxItems: number = ROWS_PER_STATEMENT,
  charactersOf: (item: T) => number = () => 0,
): Generator<T[]> {
  let chunk: T[] = [];
  let size = 0;
  for (const item of items) {
    const characters = charactersOf(item);
    const isFull = chunk.length === maxItems || size + characters > CHARACTERS_PER_STATEMENT;
    if (isFull && chunk.length > 0) {
      yield chunk;
      chunk = [];
      size = 0;
    }
    chunk.push(item);
    size += characters;
  }
  if (chunk.length > 0) yield chunk;
}

/** {@link chunks} with a pause between them. */
export function chunksOf<T>(items: Iterable<T>, maxItems?: number): AsyncGenerator<T[]> {
  return paced(chunks(items, maxItems));
}

/** SQLite answers without I/O, so without the pauses a long job would hold up every request. */
async function* paced<T>(items: Iterable<T>): AsyncGenerator<T> {
  let isFirst = true;
  for (const item of items) {
    if (!isFirst) await yieldToEventLoop();
    isFirst = false;
    yield item;
  }
}

export function sizeOf({ sql, values = [] }: Statement): number {
  return sql.length + charactersIn(values);
}

function charactersIn(row: NewRow | SqlValue[]): number {
  let total = 0;
  for (const value of Object.values(row)) if (typeof value === 'string') total += value.length;
  return total;
}
