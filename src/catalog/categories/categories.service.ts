import { Injectable } from '@nestjs/common';
import { CacheableResponse, Cached, CacheEvict, CacheService, tagOf } from '../../cache/index.js';
import { Database } from '../../platform/database/database.js';
import { CatalogWrite } from '../catalog-guard.js';
import { CategoryTrees } from './category-trees.js';
import { findCategory } from './category-views.js';
import { createCategory, deleteCategory, updateCategory } from './category-writes.js';
import type { Category, CategoryChanges, CategoryNode, NewCategory } from './category.schemas.js';

@Injectable()
export class CategoriesService {
  constructor(
    readonly cache: CacheService,
    readonly database: Database,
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

  @CatalogWrite()
  @CacheEvict({ tags: (category: Category) => [tagOf('category', category.id)] })
  create(category: NewCategory): Promise<Category> {
    return this.database.transaction((tx) => createCategory(tx, category));
  }

  @CatalogWrite()
  @CacheEvict({ tags: (category: Category) => [tagOf('category', category.id)] })
  update(id: number, changes: CategoryChanges): Promise<Category> {
    return this.database.transaction((tx) => updateCategory(tx, id, changes));
  }

  @CatalogWrite()
  @CacheEvict({ tags: (_: void, id: number) => [tagOf('category', id)] })
  remove(id: number): Promise<void> {
    return this.database.transaction((tx) => deleteCategory(tx, id));
  }
}
