import { Inject, Injectable, Logger, type OnModuleInit } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { ALL } from '../cache/index.js';
import { CatalogEditor, type CatalogEvent } from '../catalog/catalog-editor.js';
import { catalogRevision } from '../catalog/catalog-guard.js';
import { categoryEvents } from '../catalog/categories/category-events.js';
import { insertCategories } from '../catalog/categories/category-store.js';
import { savedEvents } from '../catalog/products/product-events.js';
import { ProductStore } from '../catalog/products/product-store.js';
import { SETTINGS, type Settings } from '../platform/config/settings.js';
import { Database } from '../platform/database/database.js';
import { Problem } from '../platform/problem.js';
import { SaleAnnouncer } from '../sales/sale-announcer.js';
import { SaleEditor } from '../sales/sale-editor.js';
import { insertUser } from '../users/user-store.js';
import { DEMO_CATEGORIES } from './demo-categories.js';
import { toDemoData } from './demo-product.js';
import { demoSales } from './demo-sales.js';
import { CLOTHING } from './products/clothing.js';
import { KITCHEN } from './products/kitchen.js';
import { OFFICE } from './products/office.js';
import { OUTDOORS } from './products/outdoors.js';

const PRODUCTS = [...KITCHEN, ...OUTDOORS, ...CLOTHING, ...OFFICE];
const PEOPLE = ['Amara Okafor', 'Bruno Costa', 'Chen Wei', 'Dana Novak', 'Elif Demir'];
const MAX_ATTEMPTS = 10;

/**
 * Fills a new, empty database with the demo shop. "New" is the catalog guard's revision, which
 * never goes back, so a shop that someone has emptied stays empty.
 */
@Injectable()
export class DemoSeeder implements OnModuleInit {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly editor: CatalogEditor,
    private readonly products: ProductStore,
    private readonly sales: SaleEditor,
    private readonly announcer: SaleAnnouncer,
  ) {}

  async onModuleInit(): Promise<void> {
    if (!this.settings.SEED_DEMO) return;
    for (let attempt = 1; (await this.database.read(catalogRevision)) === 0; attempt++) {
      try {
        if (!(await this.seedIfFirst())) continue;
        new Logger('Demo').log('Created the demo shop');
        // So that the feed is complete before the first request.
        await this.announcer.job.run();
      } catch (error) {
        // Another replica is seeding, and slowly. That is no reason for this one not to start.
        const isBusy = error instanceof Problem && error.code === 'database_busy';
        if (!isBusy || attempt === MAX_ATTEMPTS) throw error;
      }
    }
  }

  private seedIfFirst(): Promise<boolean> {
    return this.editor.edit(null, async (tx) => {
      const isFirst = (await catalogRevision(tx)) === 1 && (await isEmpty(tx));
      if (!isFirst) return { result: false, events: [] };
      return { result: true, events: await this.seed(tx), tags: [ALL] };
    });
  }

  private async seed(tx: EntityManager): Promise<CatalogEvent[]> {
    await insertCategories(tx, DEMO_CATEGORIES);
    const writes = PRODUCTS.map((product) => ({ data: toDemoData(product) }));
    const variants = PRODUCTS.flatMap((product) => product.variants);
    const initialQuantities = new Map(variants.map(([sku, , onHand]) => [sku, onHand]));
    const ids = await this.products.save(tx, writes, { initialQuantities, reference: 'demo' });
    for (const sale of demoSales()) await this.sales.createIn(tx, sale);
    for (const displayName of PEOPLE) {
      const username = displayName.split(' ')[0]!.toLowerCase();
      await insertUser(tx, { username, email: `${username}@example.com`, displayName });
    }
    return [...categoryEvents('created', DEMO_CATEGORIES), ...savedEvents(writes, ids)];
  }
}

async function isEmpty(tx: EntityManager): Promise<boolean> {
  for (const table of ['category', 'product', 'user']) {
    if ((await tx.query<unknown[]>(`SELECT id FROM ${table} LIMIT 1`)).length > 0) return false;
  }
  return true;
}
