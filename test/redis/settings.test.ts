import { expect, test } from 'vitest';
import { parseSettings } from '../../src/platform/config/settings.js';

const sentinel = { REDIS_SENTINELS: 'a:26379, [::1]:26379', REDIS_SENTINEL_NAME: 'shop' };
const cluster = { REDIS_CLUSTER_NODES: 'a:6379,b:6379' };

test.each([
  [{ REDIS_SENTINELS: 'a:26379' }, /REDIS_SENTINEL_NAME: required with REDIS_SENTINELS/],
  [{ REDIS_SENTINEL_NAME: 'shop' }, /REDIS_SENTINELS: required with/],
  [{ REDIS_SENTINEL_PASSWORD: 'secret' }, /REDIS_SENTINELS: required with/],
  [{ ...sentinel, REDIS_SENTINELS: 'a' }, /REDIS_SENTINELS: expected host:port/],
  [{ REDIS_CLUSTER_NODES: 'redis://:secret@a:1' }, /REDIS_CLUSTER_NODES: expected host:port/],
  [{ ...sentinel, ...cluster }, /REDIS_CLUSTER_NODES: cannot be set beside REDIS_SENTINELS/],
  [{ ...cluster, REDIS_URL: 'redis://a/1' }, /REDIS_URL: cannot name a database/],
  [{ ...cluster, KEY_PREFIX: '{}' }, /KEY_PREFIX: cannot have \{\}/],
])('%j is refused by name', (env, message) => {
  expect(() => parseSettings(env)).toThrow(message);
  expect(() => parseSettings(env)).not.toThrow('secret');
});

test('Sentinels and Cluster nodes need no REDIS_URL', () => {
  expect(parseSettings(sentinel).REDIS_SENTINELS).toEqual(['a:26379', '[::1]:26379']);
  expect(parseSettings(cluster).REDIS_CLUSTER_NODES).toEqual(['a:6379', 'b:6379']);
});
