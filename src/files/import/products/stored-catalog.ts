import { Injectable } from '@nestjs/common';
import { selectIn } from '../../../platform/database/bulk-sql.js';
import { Database } from '../../../platform/database/database.js';
import { SkuRegistry, type SkuConflict } from '../../../stock/index.js';
import { nameKey } from '../../../catalog/products/product-rows.js';
import { ProductStore } from '../../../catalog/products/product-store.js';
import type { Product } from '../../../catalog/products/product.schemas.js';
import { slugOf } from '../../../catalog/products/slug.js';

export type SkuOwners = Map<string, { id: number; slug: string }>;
export type Levels = Awaited<ReturnType<SkuRegistry['levels']>>;

/** What a product import reads of the shop. Inside the import's transaction, each read joins it. */
@Injectable()
export class StoredCatalog {
  constructor(
    private readonly database: Database,
    private readonly store: ProductStore,
    private readonly skus: SkuRegistry,
  ) {}

  async products(ids: Iterable<number>): Promise<Map<number, Product>> {
    const found = await this.database.read((db) => this.store.findByIds(db, [...new Set(ids)]));
    return new Map(found.map((product) => [product.id, product]));
  }

  /** A product that SQL stored without a slug answers to `product-N`, as it does in an export. */
  slugOwners(slugs: string[]): Promise<Map<string, number>> {
    const ids = slugs.flatMap((slug) => /^product-(\d{1,15})$/.exec(slug)?.[1] ?? []).map(Number);
    return this.database.read(async (db) => {
      const select = 'SELECT id FROM product WHERE slug IS NULL AND id';
      const slugless = await selectIn<{ id: number }>(db, select, ids);
      const named = await this.store.slugOwners(db, slugs);
      return new Map([...slugless.map(({ id }) => [slugOf(id, null), id] as const), ...named]);
    });
  }

  async skuOwners(skus: string[]): Promise<SkuOwners> {
    const owners = await this.database.read((db) => this.store.skuOwners(db, skus.filter(Boolean)));
    for (const owner of owners.values()) owner.slug = slugOf(owner.id, owner.slug);
    return owners;
  }

  externalIdOwners(of: 'product' | 'variant', ids: string[]): Promise<Map<string, number>> {
    return this.database.read((db) => this.store.externalIdOwners(db, of, ids));
  }

  /** The ids of the products with these names, whatever their letter case and accents. */
  async named(names: string[]): Promise<number[]> {
    const select = 'SELECT id FROM product WHERE name_key';
    const keys = new Set(names.map(nameKey));
    const rows = await this.database.read((db) => selectIn<{ id: number }>(db, select, keys));
    return rows.map(({ id }) => id);
  }

  levels(skus: string[]): Promise<Levels> {
    return this.database.read((db) => this.skus.levels(db, skus));
  }

  conflicts(renamed: string[], newCurrencies: Map<string, string>): Promise<SkuConflict[]> {
    return this.database.read((db) => this.skus.conflicts(db, renamed, newCurrencies));
  }
}
