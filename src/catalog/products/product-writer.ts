import { Inject, Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { tagOf } from '../../cache/index.js';
import { checkIfMatch } from '../../caching/index.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { Problem } from '../../platform/problem.js';
import type { Edit } from '../catalog-editor.js';
import { existingCategories } from '../categories/category-store.js';
import type { SalePeriod } from '../sale-prices/sale-period.js';
import { withSales } from '../sale-prices/with-sales.js';
import { toProductData, toPublic } from './product-data.js';
import { identityOf, savedEvents } from './product-events.js';
import { ProductStore, type ProductWrite } from './product-store.js';
import type { NewProduct, Product, ProductChanges } from './product.schemas.js';
import { numberedSlug, slugify } from './slug.js';

export interface Precondition {
  ifMatch: string | undefined;
  /** An ETag covers the variants' `sale` too. */
  period: SalePeriod;
}

/** Checks and writes one product at a time, inside `CatalogEditor.edit`. */
@Injectable()
export class ProductWriter {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly store: ProductStore,
  ) {}

  async create(tx: EntityManager, input: NewProduct, actor: string | null): Promise<Edit<Product>> {
    const slug = input.slug ?? (await this.freeSlug(tx, slugify(input.name)));
    const data = toProductData({ currency: this.settings.CURRENCY, ...input, slug });
    return this.checkAndSave(tx, { data }, actor);
  }

  async update(
    tx: EntityManager,
    id: number,
    changes: ProductChanges,
    actor: string | null,
    precondition: Precondition,
  ): Promise<Edit<Product>> {
    const current = await this.mustFind(tx, id, precondition);
    const data = toProductData({ ...current, ...changes }, current.variants);
    // Saved and voided even if nothing differs: that brings a product changed by SQL up to date.
    const edit = await this.checkAndSave(tx, { data, current }, actor);
    return { ...edit, tags: [tagOf('product', id)] };
  }

  async remove(tx: EntityManager, id: number, precondition: Precondition): Promise<Edit<void>> {
    const product = await this.mustFind(tx, id, precondition);
    await this.store.remove(tx, product);
    return {
      result: undefined,
      events: [{ type: 'product.deleted', data: identityOf(id, product) }],
    };
  }

  private async checkAndSave(
    tx: EntityManager,
    write: ProductWrite,
    actor: string | null,
  ): Promise<Edit<Product>> {
    await checkCategories(tx, write);
    await this.checkNotTaken(tx, write);
    const ids = await this.store.save(tx, [write], { actor });
    return { result: await this.mustFind(tx, ids[0]!), events: savedEvents([write], ids) };
  }

  private async checkNotTaken(tx: EntityManager, { data, current }: ProductWrite): Promise<void> {
    const skus = data.variants.map(({ sku }) => sku);
    for (const [sku, { id }] of await this.store.skuOwners(tx, skus)) {
      if (id !== current?.id) throw taken('sku', sku, id);
    }
    for (const [slug, id] of await this.store.slugOwners(tx, [data.slug])) {
      if (id !== current?.id) throw taken('slug', slug, id);
    }
    for (const [kind, holders] of [
      ['product', [data]],
      ['variant', data.variants],
    ] as const) {
      const externalIds = holders.flatMap(({ externalId }) => externalId ?? []);
      for (const [externalId, id] of await this.store.externalIdOwners(tx, kind, externalIds)) {
        if (id !== current?.id) throw taken('externalId', externalId, id);
      }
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

  private async mustFind(
    tx: EntityManager,
    id: number,
    precondition?: Precondition,
  ): Promise<Product> {
    const [product] = await this.store.findByIds(tx, [id]);
    if (!product) throw Problem.notFound('product', id);
    if (precondition?.ifMatch === undefined) return product;
    const { ifMatch, period } = precondition;
    await checkIfMatch(ifMatch, withSales(product, period), toPublic(product, period));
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

const TAKEN = { sku: 'sku_taken', slug: 'slug_taken', externalId: 'external_id_taken' };

function taken(field: keyof typeof TAKEN, value: string, productId: number): Problem {
  const detail = `The ${field} ${JSON.stringify(value)} is taken by product ${productId}.`;
  return new Problem(409, TAKEN[field], detail, { [field]: value, productId });
}
