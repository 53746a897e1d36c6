import { differences } from './answers.js';

export interface Column {
  type: string;
  nullable: boolean;
  default: string | null;
  collation?: string | null;
}

/** By table, then by column. */
export type Columns = Record<string, Record<string, Column>>;

/** What keeps the release from running on the schema `current`. */
export function columnBreaks(released: Columns, current: Columns): string[] {
  const inTheWay = Object.keys(released).flatMap((table) =>
    Object.entries(current[table] ?? {})
      .filter(([name]) => !released[table]![name])
      .filter(([, column]) => !column.nullable && column.default === null)
      .map(([name]) => `${table}.${name} needs a default: the release inserts rows without it`),
  );
  return [...differences(released, current), ...inTheWay];
}
