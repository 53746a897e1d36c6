import { name as nameSchema } from '../../../platform/schemas.js';
import { categoryId, categorySort } from '../../../catalog/categories/category.schemas.js';
import type { Header, Layout } from '../../reading/header.js';
import { YES_OR_NO, type Row } from '../../reading/row.js';
import { readTable } from '../../reading/table.js';
import { quote, type Findings } from '../findings.js';
import { pace } from '../../pace.js';
import { MAX_CATEGORIES, PathEntries, TOO_MANY_CATEGORIES, type Entry } from './entries.js';

// The second names are those of gulimall's table.
const common = {
  id: ['id', 'cat_id', 'category_id'],
  sort: ['sort', 'sort_order', 'position'],
  visible: ['visible', 'show_status'],
};
type Common = keyof typeof common;

export const PARENT_TABLE: Layout<Common | 'name' | 'parent'> = {
  columns: {
    ...common,
    name: ['name', 'category_name', 'title'],
    parent: ['parent_id', 'parent_cid', 'parent', 'parent_category_id', 'pid'],
  },
  required: ['id', 'name', 'parent'],
};

export const PATH_TABLE: Layout<Common | 'path'> = {
  columns: { ...common, path: ['path', 'category_path', 'full_path', 'category'] },
  required: ['path'],
};

/** How databases export "no parent". */
const NO_KEY = /^(|null|\\N)$/i;
const NUMERIC = /^[\d.,+-]+(e[+-]?\d+)?$/i;
/** An outline's numbering, such as `1.2` or `1-2-3`. */
const OUTLINE_KEY = /^\d+((-\d+)+|(\.[1-9]\d?)+)$/;

/** An integer is the category's id. Other text only links the rows of this file. */
type Key = number | string;

export async function readParentTable(
  text: Buffer,
  header: Header,
  findings: Findings,
): Promise<Entry[]> {
  const parents = new Map<Entry, Key | undefined>();
  const byKey = new Map<Key | undefined, Entry>();
  await readTable(text, header, PARENT_TABLE, findings, (row) => {
    if (parents.size === MAX_CATEGORIES) throw findings.refusal(row.line, TOO_MANY_CATEGORIES);
    const key = keyIn(row, 'id');
    const first = byKey.get(key);
    if (first) return row.error('id', `is also on line ${first.line}`);
    const name = row.check('name', nameSchema, row.text('name')) ?? '';
    const entry = { ...detailsOf(row, key), name, parent: null };
    parents.set(entry, row.keyword('parent') === '0' ? undefined : keyIn(row, 'parent'));
    if (key !== undefined) byKey.set(key, entry);
  });

  for (const [entry, key] of parents) {
    const parent = byKey.get(key) ?? key ?? null;
    if (typeof parent !== 'string') entry.parent = parent;
    else findings.error(entry.line, `The parent ${quote(parent)} is not an id in this file.`);
    await pace();
  }
  return [...parents.keys()];
}

export async function readPathTable(
  text: Buffer,
  header: Header,
  findings: Findings,
): Promise<Entry[]> {
  const paths = new PathEntries(findings);
  await readTable(text, header, PATH_TABLE, findings, (row) => {
    paths.list(row.text('path'), detailsOf(row, keyIn(row, 'id')));
  });
  return paths.entries;
}

function keyIn<Field extends string>(row: Row<Field>, field: Field): Key | undefined {
  const cell = row.code(field);
  if (NO_KEY.test(cell)) return undefined;
  if (OUTLINE_KEY.test(cell)) return cell;
  return NUMERIC.test(cell.normalize('NFKC').replaceAll(' ', ''))
    ? row.integer(field, categoryId)
    : cell;
}

function detailsOf(row: Row<Common>, key: Key | undefined): Omit<Entry, 'name' | 'parent'> {
  return {
    line: row.line,
    id: typeof key === 'number' ? key : undefined,
    sort: NO_KEY.test(row.code('sort')) ? undefined : row.integer('sort', categorySort),
    visible: row.choice('visible', YES_OR_NO),
  };
}
