import { describe } from 'vitest';
import { useCluster } from './cluster.js';
import { faults } from './faults.suite.js';
import { races } from './races.suite.js';

describe('stock on three replicas', () => {
  const shop = useCluster();
  describe('races', () => races(shop));
  describe('faults', () => faults(shop));
});
