import { afterAll, beforeAll, describe } from 'vitest';
import { type Backend, type Shop, startShop } from '../support/shop.js';
import { freshnessTests } from './freshness.suite.js';
import { randomTests } from './random.suite.js';
import { routeTests } from './route.suite.js';

// MySQL has two replicas, and SQLite its one. The suites share them, and write through the first.
describe.each<Backend>(['sqlite', 'mysql'])('search on %s', (backend) => {
  const shops: Shop[] = [];
  beforeAll(async () => {
    shops.push(await startShop(backend));
    if (backend === 'mysql') shops.push(await startShop(backend, shops[0]!.env));
  });
  afterAll(() => Promise.all(shops.map((shop) => shop.stop())));

  // First, since its model must know the whole catalog.
  describe('on a random catalog', () => randomTests(shops));
  describe('the route', () => routeTests(shops));
  describe('after a change', () => freshnessTests(shops));
});
