import { describe, expect, it, onTestFinished } from 'vitest';
import { type Env, tempFolder } from '../../scripts/harness/index.js';
import { freshDatabase } from '../support/servers.js';
import { type Backend, type Shop, startShop } from '../support/shop.js';
import { get, namesOf } from './support.js';

const TABLES = ['product', 'category', 'user'];

const countsOf = (shop: Shop) =>
  Promise.all(TABLES.map(async (table) => (await shop.sql(`SELECT id FROM ${table}`)).length));

describe.each<Backend>(['sqlite', 'mysql'])('the demo shop on %s', (backend) => {
  /** A new database, and a function that starts one more replica on it. */
  async function newDatabase() {
    const folder = tempFolder('demo');
    onTestFinished(() => folder.remove());
    const database: Env =
      backend === 'mysql' ? { DATABASE_URL: await freshDatabase() } : { DATA_DIR: folder.path };
    return async (SEED_DEMO = 'true') => {
      const shop = await startShop(backend, { ...database, SEED_DEMO });
      onTestFinished(() => shop.stop());
      return shop;
    };
  }

  it('is made once by replicas that start together, and not again once emptied', async () => {
    const start = await newDatabase();
    const replicas = backend === 'mysql' ? [start(), start(), start()] : [start()];
    const [shop] = await Promise.all(replicas);

    expect(await countsOf(shop)).toEqual([31, 39, 5]);
    const menu = await get(shop, '/index/catalog.json');
    expect(namesOf(menu[1][0].catalog3List)).toContain('Mugs');
    expect((await get(shop, '/products/1')).slug).toBe('stoneware-mug');
    expect(await get(shop, '/stock/items/MUG-BLUE')).toMatchObject({ available: 100 });
    expect((await get(shop, '/stock/movements', { sku: 'MUG-BLUE' })).items).toHaveLength(1);
    expect((await get(shop, '/flash-sales')).items).toMatchObject([
      { status: 'running', items: [{ sku: 'LANTERN', soldOut: false }, { sku: 'HEADLAMP' }] },
      { status: 'scheduled', items: [{ sku: 'TENT-2P' }] },
    ]);

    for (const table of TABLES) await shop.sql(`DELETE FROM ${table}`);
    expect(await countsOf(await start())).toEqual([0, 0, 0]);
  });

  it('stays out of a database that holds anything', async () => {
    const start = await newDatabase();
    const shop = await start('false');
    await shop.sql("INSERT INTO category (name) VALUES ('Mine')");
    expect(await countsOf(await start())).toEqual([0, 1, 0]);
  });
});
