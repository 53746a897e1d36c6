import { ALL, tagOf, type Tag } from './tags.js';

export interface CachedTable {
  table: string;
  /** For a child table, the table whose tag its rows change: `product` for `product_variant`. */
  taggedAs?: string;
  /** The column that holds the id in that tag. Default: `id`. */
  idColumn?: string;
}

/** The tables that entries are made from. Features list theirs, so that outside changes find tags. */
export class CachedTables {
  private readonly tables = new Map<string, Required<CachedTable>>();

  constructor(tables: (string | CachedTable)[] = []) {
    this.add(...tables);
  }

  add(...tables: (string | CachedTable)[]): void {
    for (const each of tables) {
      const given: CachedTable = typeof each === 'string' ? { table: each } : each;
      const { table, taggedAs = table, idColumn = 'id' } = given;
      this.tables.set(table, { table, taggedAs, idColumn });
    }
  }

  has(table: string): boolean {
    return this.tables.has(table);
  }

  get names(): string[] {
    return [...this.tables.keys()];
  }

  /** The names that tags begin with. */
  get tagNames(): string[] {
    return [...new Set([...this.tables.values()].map(({ taggedAs }) => taggedAs))];
  }

  /** The tag of a changed row; of the whole table if the row does not show an integer id. */
  tagOfRow(table: string, row: Record<string, unknown>): Tag {
    const known = this.tables.get(table);
    if (!known) return ALL;
    const stored = String(row[known.idColumn]);
    const id = Number(stored);
    // A text id such as "007" is not the number 7.
    return tagOf(known.taggedAs, Number.isSafeInteger(id) && `${id}` === stored ? id : undefined);
  }
}
