import { setImmediate as nextTurn } from 'node:timers/promises';
import type { EntityManager } from 'typeorm';

/** From 1,000 values on, MariaDB turns an IN list into a join, which locks in no fixed order. */
const CHUNK_SIZE = 500;

/** Runs a step for each statement's worth of values, in order. */
export async function inChunks<T>(
  values: T[],
  step: (chunk: T[]) => Promise<unknown>,
): Promise<void> {
  for (let start = 0; start < values.length; start += CHUNK_SIZE) {
    // SQLite answers synchronously, so a long job would otherwise keep every request waiting.
    if (start > 0) await nextTurn();
    await step(values.slice(start, start + CHUNK_SIZE));
  }
}

/** The placeholders for a list of values: `(?,?,?)`. */
export function listOf(values: unknown[]): string {
  return `(${'?,'.repeat(values.length - 1)}?)`;
}

/** Runs a query with an IN list of any length. */
export async function selectIn<Row>(
  db: EntityManager,
  values: unknown[],
  sql: (list: string) => string,
): Promise<Row[]> {
  const rows: Row[] = [];
  await inChunks(values, async (chunk) => {
    for (const row of await db.query<Row[]>(sql(listOf(chunk)), chunk)) rows.push(row);
  });
  return rows;
}

/** Writes any number of rows. `head` is the statement up to its VALUES. */
export function writeRows(tx: EntityManager, head: string, rows: unknown[][]): Promise<void> {
  return inChunks(rows, (chunk) =>
    tx.query(`${head} VALUES ${chunk.map(listOf).join()}`, chunk.flat()),
  );
}

/** A WHERE clause and its parameters, from those conditions that have a value. */
export function whereGiven(conditions: Record<string, unknown>): [string, unknown[]] {
  const given = Object.entries(conditions).filter(([, value]) => value !== undefined);
  const clause = given.map(([condition]) => condition).join(' AND ');
  return [clause && `WHERE ${clause}`, given.map(([, value]) => value)];
}
