import { LRUCache } from 'lru-cache';
import { MAX_DEPTH } from '../../../catalog/categories/tree-rules.js';
import { Bitset, type SlotSet } from '../collections/bitset.js';
import type { IndexedCategory } from '../types.js';
import type { Label, Labels } from './labels.js';

/** The products of a subtree with more categories than this are gathered once, and then kept current. */
const LARGE_SUBTREE = 32;
const MAX_KEPT_SUBTREES = 128;

class Tree {
  readonly rows = new Map<number, IndexedCategory>();
  readonly children = new Map<number | null, IndexedCategory[]>();
  readonly publicLabels = new Set<Label>();
  /** By the label of a public category: that of its parent, and of its root. Otherwise 0. */
  readonly parents: Int32Array;
  readonly roots: Int32Array;

  constructor(labelLimit: number) {
    this.parents = new Int32Array(labelLimit);
    this.roots = new Int32Array(labelLimit);
  }
}

/**
 * The category tree. A product has labels only for the categories that it is linked to, so hiding,
 * moving or renaming a category changes no product.
 */
export class Categories {
  private tree = new Tree(0);
  private readonly subtrees = new LRUCache<number, Bitset>({ max: MAX_KEPT_SUBTREES });

  constructor(private readonly labels: Labels) {}

  /** Yields after each category. Queries keep the old tree until it calls `onSwitch`. */
  *replace(rows: IndexedCategory[], onSwitch: () => void): Generator<void> {
    const before = this.tree;
    if (rows.length === before.rows.size && rows.every((row) => this.holds(row))) return;
    const tree = new Tree(this.labels.limit + rows.length);
    for (const { id, parentId, name, visible } of rows) {
      const row = { id, parentId, name, visible };
      tree.rows.set(id, row);
      if (!tree.children.has(parentId)) tree.children.set(parentId, []);
      tree.children.get(parentId)!.push(row);
      yield;
    }
    yield* this.labelPublicChildren(tree, null, 0, 1);

    this.tree = tree;
    this.subtrees.clear();
    onSwitch();

    for (const label of before.publicLabels) {
      if (tree.publicLabels.has(label)) continue;
      label.isPublicCategory = false;
      this.labels.setText(label, '');
      this.labels.forgetIfUnused(label);
      yield;
    }
  }

  has(id: number): boolean {
    return this.isPublic(this.labels.find('category', id)?.number ?? 0);
  }

  /** Whether this is the label of a category in the public tree. */
  isPublic(label: number): boolean {
    return this.rootOf(label) !== 0;
  }

  /** 0 if it is not public. */
  rootOf(label: number): number {
    const { roots } = this.tree;
    return label < roots.length ? roots[label]! : 0;
  }

  /** The label of the category above a public one, or 0. */
  parentOf(label: number): number {
    return this.tree.parents[label]!;
  }

  /** The ids of the public categories just below this one. */
  childrenOf(id: number): number[] {
    return (this.tree.children.get(id) ?? [])
      .map((child) => child.id)
      .filter((each) => this.has(each));
  }

  /** The products in a public category or below it, in the index's own sets. */
  productsOf(id: number): SlotSet[] {
    const kept = this.subtrees.get(id);
    if (kept) return [kept];
    const subtree = this.has(id) ? [id] : [];
    // The loop also visits what it appends.
    for (const each of subtree) for (const child of this.childrenOf(each)) subtree.push(child);
    const sets = subtree.map((each) => this.labels.find('category', each)!.products.slots);
    if (subtree.length <= LARGE_SUBTREE) return sets;
    const products = new Bitset();
    for (const set of sets) set.addTo(products);
    this.subtrees.set(id, products);
    return [products];
  }

  /** The ids of the public categories among these labels, and of all above them. */
  lineageOf(labels: number[]): number[] {
    const ids: number[] = [];
    for (const first of labels) {
      for (let number = first; this.isPublic(number); number = this.parentOf(number)) {
        ids.push(this.labels.get(number).value as number);
      }
    }
    return ids;
  }

  /** Records that a product's lineage has changed. */
  move(slot: number, before: number[], after: number[]): void {
    for (const id of before) this.subtrees.peek(id)?.delete(slot);
    for (const id of after) this.subtrees.peek(id)?.add(slot);
  }

  private holds({ id, parentId, name, visible }: IndexedCategory): boolean {
    const row = this.tree.rows.get(id);
    return row?.parentId === parentId && row.name === name && row.visible === visible;
  }

  /** From the roots down, so it never meets a cycle or an orphan. */
  private *labelPublicChildren(
    tree: Tree,
    parentId: number | null,
    parentLabel: number,
    depth: number,
  ): Generator<void> {
    for (const { id, name, visible } of tree.children.get(parentId) ?? []) {
      if (!visible) continue;
      const label = this.labels.findOrAdd('category', id);
      label.isPublicCategory = true;
      this.labels.setText(label, name);
      tree.publicLabels.add(label);
      tree.parents[label.number] = parentLabel;
      tree.roots[label.number] = tree.roots[parentLabel] || label.number;
      yield;
      if (depth < MAX_DEPTH) yield* this.labelPublicChildren(tree, id, label.number, depth + 1);
    }
  }
}
