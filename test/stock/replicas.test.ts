import { describe } from 'vitest';
import { useCluster } from './cluster.js';
import { faults } from './faults.suite.js';
import { flashSales } from './flash-sales.suite.js';
import { ordersAndLocations } from './orders-and-locations.suite.js';
import { races } from './races.suite.js';

describe('stock on three replicas', () => {
  const shop = useCluster();
  describe('races', () => races(shop));
  describe('flash sales', () => flashSales(shop));
  describe('orders and locations', () => ordersAndLocations(shop));
  describe('faults', () => faults(shop));
});
