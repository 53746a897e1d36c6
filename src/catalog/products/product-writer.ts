import { Inject, Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { Problem } from '../../platform/problem.js';
import { lockCatalog } from '../catalog-guard.js';
import { existingCategories } from '../categories/category-store.js';
import { toProductData } from './product-data.js';
import { ProductStore, type ProductWrite } from './product-store.js';
import type { NewProduct, Product, ProductChanges } from './product.schemas.js';
import { numberedSlug, slugify } from './slug.js';

/** Checks and writes one product at a time, inside the caller's transaction. */
@Injectable()
export class ProductWriter {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly store: ProductStore,
  ) {}

  async create(tx: EntityManager, input: NewProduct): Promise<Product> {
    await lockCatalog(tx);
    const slug = input.slug ?? (await this.freeSlug(tx, slugify(input.name)));
    const data = toProductData({ currency: this.settings.CURRENCY, ...input, slug });
    return this.checkAndSave(tx, { data });
  }

  async update(tx: EntityManager, id: number, changes: ProductChanges): Promise<Product> {
    await lockCatalog(tx);
    const current = await this.mustFind(tx, id);
    // Saved even if nothing differs: that brings the keys of a product changed by SQL up to date.
    return this.checkAndSave(tx, { data: toProductData({ ...current, ...changes }), current });
  }

  async remove(tx: EntityManager, id: number): Promise<void> {
    await lockCatalog(tx);
    await this.store.remove(tx, await this.mustFind(tx, id));
  }

  private async checkAndSave(tx: EntityManager, write: ProductWrite): Promise<Product> {
    await checkCategories(tx, write);
    await this.checkNotTaken(tx, write);
    const [id] = await this.store.save(tx, [write]);
    return this.mustFind(tx, id!);
  }

  private async checkNotTaken(tx: EntityManager, { data, current }: ProductWrite): Promise<void> {
    const skus = data.variants.map(({ sku }) => sku);
    for (const [sku, { id }] of await this.store.skuOwners(tx, skus)) {
      if (id !== current?.id) throw taken('sku', sku, id);
    }
    for (const [slug, id] of await this.store.slugOwners(tx, [data.slug])) {
      if (id !== current?.id) throw taken('slug', slug, id);
    }
  }

  /** Asks about ever more numbers at once, so a thousand namesakes do not take a thousand queries. */
  private async freeSlug(tx: EntityManager, stem: string): Promise<string> {
    for (let first = 1; ; first *= 4) {
      const slugs = Array.from({ length: 3 * first }, (_, n) => numberedSlug(stem, first + n));
      const owners = await this.store.slugOwners(tx, slugs);
      const free = slugs.find((slug) => !owners.has(slug));
      if (free) return free;
    }
  }

  private async mustFind(tx: EntityManager, id: number): Promise<Product> {
    const [product] = await this.store.findByIds(tx, [id]);
    if (!product) throw Problem.notFound('product', id);
    return product;
  }
}

async function checkCategories(tx: EntityManager, { data, current }: ProductWrite): Promise<void> {
  // Only the new ones: a category that SQL deleted must not block an unrelated change.
  const added = data.categoryIds.filter((id) => !current?.categoryIds.includes(id));
  const existing = await existingCategories(tx, added);
  const unknown = added.find((id) => !existing.includes(id));
  if (unknown) throw Problem.invalid('categoryIds', `there is no category ${unknown}`);
}

function taken(field: 'sku' | 'slug', value: string, productId: number): Problem {
  const detail = `The ${field} ${JSON.stringify(value)} is taken by product ${productId}.`;
  return new Problem(409, `${field}_taken`, detail, { [field]: value, productId });
}
