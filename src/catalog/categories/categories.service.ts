import { Injectable } from '@nestjs/common';
import { CacheableResponse, Cached, CacheService, tagOf } from '../../cache/index.js';
import { Database } from '../../platform/database/database.js';
import { CatalogEditor } from '../catalog-editor.js';
import { CategoryTrees } from './category-trees.js';
import { findCategory } from './category-views.js';
import { createCategory, deleteCategory, updateCategory } from './category-writes.js';
import type { Category, CategoryChanges, CategoryNode, NewCategory } from './category.schemas.js';

@Injectable()
export class CategoriesService {
  constructor(
    readonly cache: CacheService,
    private readonly database: Database,
    private readonly editor: CatalogEditor,
    private readonly trees: CategoryTrees,
  ) {}

  @CacheableResponse({
    prefix: 'category-tree',
    key: (depth: number) => depth,
    tags: () => [tagOf('category')],
    staleIfDown: true,
  })
  async tree(depth: number): Promise<Cached<CategoryNode[]>> {
    return Cached.ofLarge(await this.trees.find(depth, 'public'));
  }

  /** Tagged with the whole table: its path, and whether it shows, depend on its ancestors. */
  @CacheableResponse({
    prefix: 'category',
    key: (id: number) => id,
    tags: () => [tagOf('category')],
    staleIfDown: true,
  })
  async findOne(id: number): Promise<Cached<Category | null>> {
    return Cached.of(await this.database.read((db) => findCategory(db, id, 'public')));
  }

  adminTree(depth: number): Promise<CategoryNode[]> {
    return this.trees.find(depth, 'admin');
  }

  adminFindOne(id: number): Promise<Category | null> {
    return this.database.read((db) => findCategory(db, id, 'admin'));
  }

  create(category: NewCategory, actor: string | null): Promise<Category> {
    return this.editor.edit(actor, (tx) => createCategory(tx, category));
  }

  update(
    id: number,
    changes: CategoryChanges,
    actor: string | null,
    ifMatch?: string,
  ): Promise<Category> {
    return this.editor.edit(actor, (tx) => updateCategory(tx, id, changes, ifMatch));
  }

  remove(id: number, actor: string | null, ifMatch?: string): Promise<void> {
    return this.editor.edit(actor, (tx) => deleteCategory(tx, id, ifMatch));
  }
}
