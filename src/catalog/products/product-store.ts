import { Inject, Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { SkuRegistry } from '../../stock/index.js';
import { insertRows, lazily, selectIn, updateRows } from '../../platform/database/bulk-sql.js';
import { isUnchanged } from './product-data.js';
import { saveParts } from './product-parts.js';
import { readProducts } from './product-reader.js';
import { productRow } from './product-rows.js';
import type { Product, ProductData } from './product.schemas.js';

export interface ProductWrite {
  data: ProductData;
  /** The product that the data replaces, as read under the guard. None for a new one. */
  current?: Product;
}

export interface SaveOptions {
  /** By SKU. Only a SKU that stock has never seen takes its quantity from here. */
  initialQuantities?: ReadonlyMap<string, number>;
  /** For the ledger entries of those quantities. */
  reference?: string;
  /** For their events. */
  actor?: string | null;
}

type Owner = Pick<Product, 'id' | 'slug'>;

/**
 * The one way that products are written, whether one or a hundred thousand: it keeps their search
 * and sort keys, and their SKUs in stock, in step. Writers run in `CatalogEditor.edit`, and
 * check their data first.
 */
@Injectable()
export class ProductStore {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly skus: SkuRegistry,
  ) {}

  /** Those that exist, in the order asked for. */
  async findByIds(db: EntityManager, ids: number[]): Promise<Product[]> {
    const products = await readProducts(db, 'id', ids, this.settings.CURRENCY);
    return ids.flatMap((id) => products.get(id) ?? []);
  }

  async findBySlugs(db: EntityManager, slugs: Iterable<string>): Promise<Map<string, Product>> {
    const products = await readProducts(db, 'slug', new Set(slugs), this.settings.CURRENCY);
    return new Map([...products.values()].map((product) => [product.slug, product]));
  }

  async slugOwners(db: EntityManager, slugs: Iterable<string>): Promise<Map<string, number>> {
    const rows = await selectIn<Owner>(db, 'SELECT id, slug FROM product WHERE slug', slugs);
    return new Map(rows.map(({ id, slug }) => [slug, id]));
  }

  async skuOwners(db: EntityManager, skus: Iterable<string>): Promise<Map<string, Owner>> {
    const select = `SELECT sku, product_id AS id, slug
      FROM product_variant LEFT JOIN product ON id = product_id WHERE sku`;
    const rows = await selectIn<Owner & { sku: string }>(db, select, skus);
    return new Map(rows.map(({ sku, ...owner }) => [sku, owner]));
  }

  /**
   * For each of these external ids, the product that has it itself, or on a variant. The joins
   * leave out a row whose variant was removed by version 0.1.0, or by SQL.
   */
  async externalIdOwners(
    db: EntityManager,
    of: 'product' | 'variant',
    externalIds: string[],
  ): Promise<Map<string, number>> {
    const from =
      of === 'product'
        ? 'product_extra JOIN product ON id = product_id'
        : 'product_variant_extra JOIN product_variant USING (product_id, sku)';
    const select = `SELECT external_id, product_id FROM ${from} WHERE external_id`;
    const rows = await selectIn<{ external_id: string; product_id: number }>(
      db,
      select,
      externalIds,
    );
    return new Map(rows.map((row) => [row.external_id, row.product_id]));
  }

  /** Returns the ids, in order. A SKU may move from one of these products to another. */
  async save(
    tx: EntityManager,
    writes: ProductWrite[],
    options: SaveOptions = {},
  ): Promise<number[]> {
    const ids = await this.saveProductRows(tx, writes);
    const products = writes.map(({ data, current }, index) => ({
      id: ids[index]!,
      data,
      isNew: !current,
    }));
    await saveParts(tx, products);
    // Last, because sales of these SKUs wait from here until the commit.
    await this.updateStock(tx, writes, options);
    return ids;
  }

  async remove(tx: EntityManager, product: Product): Promise<void> {
    await tx.query('DELETE FROM product WHERE id = ?', [product.id]);
    await this.skus.retire(tx, skusOf(product));
  }

  private async saveProductRows(tx: EntityManager, writes: ProductWrite[]): Promise<number[]> {
    const now = Date.now();
    const changed = lazily(writes, ({ data, current }) => {
      if (!current) return [];
      const updatedAt = isUnchanged(current, data) ? Date.parse(current.updatedAt) : now;
      return [{ id: current.id, ...productRow(data, updatedAt) }];
    });
    await updateRows(tx, 'product', changed);

    const created = writes.filter(({ current }) => !current).map(({ data }) => data);
    const added = lazily(created, (data) => [{ ...productRow(data, now), created_at: now }]);
    await insertRows(tx, 'product', added);
    // MySQL does not promise that the ids of one INSERT are consecutive.
    const newIds = await this.slugOwners(
      tx,
      created.map(({ slug }) => slug),
    );
    return writes.map(({ data, current }) => current?.id ?? newIds.get(data.slug)!);
  }

  private async updateStock(
    tx: EntityManager,
    writes: ProductWrite[],
    { initialQuantities, reference, actor }: SaveOptions,
  ): Promise<void> {
    const leaving = new Set(writes.flatMap(({ current }) => (current ? skusOf(current) : [])));
    const staying = writes.flatMap(({ data, current }) => {
      const pricedAsBefore = new Set(current?.currency === data.currency ? skusOf(current) : []);
      return data.variants.map(({ sku, inventoryPolicy }) => ({
        sku,
        inventoryPolicy,
        initialQuantity: initialQuantities?.get(sku),
        newCurrency: pricedAsBefore.has(sku) ? undefined : data.currency,
      }));
    });
    for (const { sku } of staying) leaving.delete(sku);
    await this.skus.retire(tx, [...leaving]);
    await this.skus.register(tx, staying, reference, actor);
  }
}

const skusOf = ({ variants }: Product): string[] => variants.map(({ sku }) => sku);
