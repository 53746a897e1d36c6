import { NestFactory } from '@nestjs/core';
import KeyvRedis from '@keyv/redis';
import { BentoCache, bentostore } from 'bentocache';
import { memoryDriver } from 'bentocache/drivers/memory';
import { redisBusDriver, redisDriver } from 'bentocache/drivers/redis';
import { createCache } from 'cache-manager';
import { createKeyv } from 'cacheable';
import { CacheModule, CacheService, tagOf, TypeOrmClockStore } from 'catalog-service/cache';
import { Keyv } from 'keyv';
import type { DataSource, EntityManager } from 'typeorm';

const TTL_SECONDS = 60;
const MAX_ENTRIES = 5000;

/** Cache-aside for the rows of one table. */
export interface Library {
  read<T>(id: number, load: () => Promise<T>): Promise<T>;
  /** Changes the row, then makes the cache forget it. */
  write(id: number, change: (db: EntityManager) => Promise<unknown>): Promise<unknown>;
}

type Open = (
  database: DataSource,
  redisUrl: string,
  isAlone: boolean,
) => Library | Promise<Library>;

/** Each has memory in front of Redis, and hands out its stored object without parsing or copying. */
export const LIBRARIES = {
  async 'catalog-service/cache'(database, redisUrl) {
    const clock = new TypeOrmClockStore(database);
    const module = CacheModule.forRoot({ clock, redisUrl, version: '1', ttlSeconds: TTL_SECONDS });
    const app = await NestFactory.createApplicationContext(module, { logger: ['error', 'warn'] });
    const cache = app.get<CacheService>(CacheService);
    return {
      read: (id, load) =>
        cache.getOrLoad({ prefix: 'item', key: id, tags: [tagOf('item', id)] }, load),
      write: (id, change) =>
        cache.write(async (tx) => ({ result: await change(tx), tags: [tagOf('item', id)] })),
    };
  },

  BentoCache(database, redisUrl, isAlone) {
    const { hostname: host, port, password } = new URL(redisUrl);
    const connection = { host, port: Number(port), password };
    // Without serialising it is faster, but 1.6.1 then throws on an entry that came from Redis.
    const serialize = !isAlone;
    const store = bentostore()
      .useL1Layer(memoryDriver({ maxItems: MAX_ENTRIES, serialize }))
      .useL2Layer(redisDriver({ connection }))
      .useBus(redisBusDriver({ connection }));
    const bento = new BentoCache({ default: 'store', stores: { store }, ttl: TTL_SECONDS * 1000 });
    const cache = bento.use('store');
    return {
      read: (id, factory) => cache.getOrSet({ key: `item:${id}`, factory }),
      write: (id, change) =>
        change(database.manager).then(() => cache.delete({ key: `item:${id}` })),
    };
  },

  'cache-manager'(database, redisUrl) {
    const memory = createKeyv({ lruSize: MAX_ENTRIES, useClone: false });
    const redis = new Keyv({ store: new KeyvRedis(redisUrl) });
    const cache = createCache({ stores: [memory, redis], ttl: TTL_SECONDS * 1000 });
    return {
      read: (id, load) => cache.wrap(`item:${id}`, load),
      write: (id, change) => change(database.manager).then(() => cache.del(`item:${id}`)),
    };
  },
} satisfies Record<string, Open>;

export type LibraryName = keyof typeof LIBRARIES;
