import { type Cluster, queryDatabase } from '../../scripts/harness/index.js';

/** A name of two to six Chinese characters: real menus are not ASCII, which slows JSON down. */
function nameOf(id: number): string {
  const length = 2 + (id % 5);
  return String.fromCodePoint(
    ...Array.from({ length }, (_, n) => 0x4e00 + ((id * 31 + n * 97) % 900)),
  );
}

/** Replaces the tree: under each root, 7 categories of 9 children each. */
export async function generateMenu(cluster: Cluster, roots: number): Promise<void> {
  const rows: [number, string, number | null][] = [];
  const add = (parentId: number | null): number =>
    rows.push([rows.length + 1, nameOf(rows.length), parentId]);
  for (let root = 0; root < roots; root++) {
    const rootId = add(null);
    for (let middle = 0; middle < 7; middle++) {
      const middleId = add(rootId);
      for (let leaf = 0; leaf < 9; leaf++) add(middleId);
    }
  }
  await queryDatabase(
    cluster.databaseUrl,
    'SET foreign_key_checks = 0; DELETE FROM category; INSERT INTO category (id, name, parent_id) VALUES ?',
    [rows],
  );
  await asAdmin(cluster, 'POST', '/admin/cache/invalidate', { all: true });
}

export async function asAdmin(
  cluster: Cluster,
  method: string,
  path: string,
  body: unknown,
): Promise<void> {
  const response = await fetch(cluster.url + path, {
    method,
    headers: { authorization: `Bearer ${cluster.adminToken}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
}
