import type { CategoryRow } from '../../../catalog/categories/category.schemas.js';
import { findFaults, MAX_DEPTH } from '../../../catalog/categories/tree-rules.js';
import { quote, type Findings } from '../findings.js';
import { pace } from '../../pace.js';
import type { Entry } from './entries.js';
import { matchEntries, parentIdOf, placeOf } from './match-entries.js';
import { NearMatches } from './near-matches.js';

export interface StoredTree {
  rows: CategoryRow[];
  firstUnusedId: number;
}

interface TreeChanges {
  created: Map<Entry, CategoryRow>;
  updated: Map<Entry, CategoryRow>;
  removed: CategoryRow[];
}

type Tree = Map<number | null, CategoryRow>;

/** Lays the entries over the stored tree, and checks that the result is still a tree. */
export async function compareTree(
  entries: Entry[],
  stored: StoredTree,
  findings: Findings,
  replace = false,
): Promise<TreeChanges> {
  const ids = matchEntries(entries, stored.rows, stored.firstUnusedId);
  const changes: TreeChanges = { created: new Map(), updated: new Map(), removed: [] };
  const storedTree: Tree = new Map(stored.rows.map((row) => [row.id, row]));
  const tree = new Map(storedTree);
  const renames: Entry[] = [];
  const listed = new Map<number, Entry>();

  for (const entry of entries) {
    await pace();
    const id = ids.get(entry)!;
    const first = listed.get(id);
    if (first) {
      findings.error(entry.line, `The id ${id} is also on line ${first.line}.`);
      continue;
    }
    const before = tree.get(id);
    const { name, sort = before?.sort ?? 0, visible = before?.visible ?? true } = entry;
    const row = { id, name, parentId: parentIdOf(entry, ids), sort, visible };
    listed.set(id, entry);
    tree.set(id, row);
    if (!before) {
      changes.created.set(entry, row);
      continue;
    }
    const renamed = before.name !== name && before.name.normalize() !== name;
    const moved = before.parentId !== row.parentId;
    if (renamed || moved || before.sort !== sort || before.visible !== visible) {
      changes.updated.set(entry, row);
    }
    if (renamed) renames.push(entry);
    if (renamed && moved) {
      const change = `Category ${id} was ${quote(before.name)}, and becomes ${quote(name)} under another parent.`;
      findings.warn(entry.line, `${change} Its products stay in it: check that the id is meant.`);
    }
  }

  if (replace) changes.removed = prune(tree, listed.keys());
  await pace();
  reportFaults(tree, listed, findings);
  const kept = [...tree.values()].filter(({ id }) => storedTree.has(id));
  warnOfTwins(changes.created, kept, listed, findings);
  warnOfAnotherTree(renames, listed.size - changes.created.size, findings);
  listChanges(changes, storedTree, tree, findings);
  return changes;
}

/** As when a shop's own categories are imported into the demo shop. */
function warnOfAnotherTree(renames: Entry[], matched: number, findings: Findings): void {
  if (renames.length < 5 || renames.length * 2 <= matched) return;
  const doubt = `${renames.length} of the ${matched} ids that the shop already has get another name, and keep their products.`;
  findings.warn(
    renames[0]!.line,
    `${doubt} If this is another tree, import it into an empty shop.`,
  );
}

function listChanges(changes: TreeChanges, before: Tree, after: Tree, findings: Findings): void {
  for (const [{ line }, row] of changes.created) {
    findings.change({ line, action: 'create', item: pathIn(after, row), to: row });
  }
  for (const [{ line }, row] of changes.updated) {
    const stored = before.get(row.id)!;
    const item = pathIn(before, stored);
    for (const field of ['name', 'parentId', 'sort', 'visible'] as const) {
      if (stored[field] === row[field]) continue;
      findings.change({ line, action: 'update', item, field, from: stored[field], to: row[field] });
    }
  }
  for (const row of changes.removed) {
    findings.change({ line: 1, action: 'remove', item: pathIn(before, row), from: row });
  }
}

/** It ends even if the tree has a cycle. */
function pathIn(tree: Tree, { name, parentId }: CategoryRow, depth = 1): string {
  const parent = depth < MAX_DEPTH && tree.get(parentId);
  return parent ? `${pathIn(tree, parent, depth + 1)} > ${name}` : name;
}

/** Takes out all but these categories and their ancestors, and returns what it took. */
function prune(tree: Tree, wanted: Iterable<number>): CategoryRow[] {
  const kept = new Set<number | null>(wanted);
  // A set's loop also visits what is added during it.
  for (const id of kept) kept.add(tree.get(id)?.parentId ?? null);
  const removed = [...tree.values()].filter(({ id }) => !kept.has(id));
  for (const { id } of removed) tree.delete(id);
  return removed;
}

/** As when products brought their categories by path, and then a file with ids brings them again. */
function warnOfTwins(
  created: TreeChanges['created'],
  kept: CategoryRow[],
  listed: Map<number, Entry>,
  findings: Findings,
): void {
  const unlisted = kept.filter(({ id }) => !listed.has(id));
  const places = new Map(unlisted.map(({ id, parentId, name }) => [placeOf(parentId, name), id]));
  const nearMatches = new NearMatches(kept, findings);
  for (const [{ line }, row] of created) {
    const twin = places.get(placeOf(row.parentId, row.name));
    const message = `${quote(row.name)} is created beside category ${twin}, which has the same name.`;
    if (twin) findings.warn(line, message);
    else nearMatches.check(row, line);
  }
}

function reportFaults(tree: Tree, listed: Map<number, Entry>, findings: Findings): void {
  for (const [id, fault] of findFaults(tree.values())) {
    const { name, parentId } = tree.get(id)!;
    // A move can push down a category that the file lacks. Other faults outside it are not its own.
    let culprit: number | null = id;
    while (fault === 'too_deep' && culprit !== null && !listed.has(culprit)) {
      culprit = tree.get(culprit)!.parentId;
    }
    const entry = culprit === null ? undefined : listed.get(culprit);
    const messages = {
      cycle: `${quote(name)} is part of a cycle: it would be its own ancestor.`,
      unknown_parent: `The parent id ${parentId} is unknown: it is neither in the file nor in the catalog.`,
      too_deep: `${quote(name)} would be deeper than ${MAX_DEPTH} levels.`,
    };
    if (entry) findings.error(entry.line, messages[fault]);
  }
}
