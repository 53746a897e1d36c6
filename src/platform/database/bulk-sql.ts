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

/** Like an INSERT, but a row takes the place of one that has its primary key. */
export function* replaceStatements(table: string, rows: Iterable<NewRow>): Generator<Statement> {
  for (const { sql, values } of insertStatements(table, rows)) {
    yield { sql: sql.replace('INSERT', 'REPLACE'), values };
  }
}

/** The column, or the columns, whose values identify a row. */
export type Key = string | string[];

/** Sets the given columns, and no others, of the rows that `key` identifies. */
export function* updateStatements(
  table: string,
  rows: Iterable<SqlRow>,
  key: Key = 'id',
): Generator<Statement> {
  const keys = [key].flat();
  for (const chunk of chunks(rows, ROWS_PER_UPDATE, charactersIn)) {
    const { cases, where } = matching(keys, chunk.length);
    const columns = Object.keys(chunk[0]!).filter((column) => !keys.includes(column));
    const values: SqlValue[] = [];
    const pushKey = (row: SqlRow): void => keys.forEach((column) => values.push(row[column]!));
    const changes = columns.map((column) => {
      const first = chunk[0]![column]!;
      if (chunk.every((row) => row[column] === first)) {
        values.push(first);
        return `${column} = ?`;
      }
      for (const row of chunk) {
        pushKey(row);
        values.push(row[column]!);
      }
      return `${column} = ${cases}`;
    });
    chunk.forEach(pushKey);
    yield { sql: `UPDATE ${table} SET ${changes.join(',')} WHERE ${where}`, values };
  }
}

/** For `count` rows: a CASE that takes each one's key and value, and a condition that takes the keys. */
function matching(keys: string[], count: number): { cases: string; where: string } {
  if (keys.length === 1) {
    return {
      cases: `CASE ${keys[0]} ${'WHEN ? THEN ? '.repeat(count)}END`,
      where: `${keys[0]} IN (${placeholders(count)})`,
    };
  }
  const isRow = keys.map((column) => `${column} = ?`).join(' AND ');
  return {
    cases: `CASE ${`WHEN ${isRow} THEN ? `.repeat(count)}END`,
    where: Array<string>(count).fill(isRow).join(' OR '),
  };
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

/** Deletes the rows that have the same values as these in the columns `keys`. */
export async function deleteRows(
  tx: EntityManager,
  table: string,
  rows: Iterable<SqlRow>,
  keys: string[],
): Promise<void> {
  for await (const chunk of chunksOf(rows, ROWS_PER_UPDATE)) {
    const values = chunk.flatMap((row) => keys.map((column) => row[column]));
    await tx.query(`DELETE FROM ${table} WHERE ${matching(keys, chunk.length).where}`, values);
  }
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
  key: Key = 'id',
): Promise<void> {
  await runAll(tx, updateStatements(table, rows, key));
}

export function* chunks<T>(
  items: Iterable<T>,
  maxItems: number = ROWS_PER_STATEMENT,
  charactersOf: (item: T) => number = () => 0,
  maxCharacters: number = CHARACTERS_PER_STATEMENT,
): Generator<T[]> {
  let chunk: T[] = [];
  let size = 0;
  for (const item of items) {
    const characters = charactersOf(item);
    const isFull = chunk.length === maxItems || size + characters > maxCharacters;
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

/** A `flatMap` that makes each row only when its statement is due, so a large job holds few. */
export function* lazily<T, Row>(items: T[], rowsOf: (item: T) => Row[]): Generator<Row> {
  for (const item of items) yield* rowsOf(item);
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
