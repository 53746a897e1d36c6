import { afterAll, afterEach, beforeAll } from 'vitest';
import {
  type Cluster,
  type Env,
  type MysqlClient,
  queryDatabase,
  type RedisClient,
  redisClient,
  redisEnv,
  type ReplicaOptions,
  startCluster,
  startProxy,
  startRedisProxy,
} from '../../scripts/harness/index.js';
import { startOwnRedis } from '../support/servers.js';
import { clientOf } from '../support/shop.js';

/** Three processes, each reaching the database and Redis through proxies of its own. */
export async function startRig<Mysql extends MysqlClient>(
  mysql: Mysql,
  env: Env = {},
  options: ReplicaOptions = {},
) {
  const redis = await startOwnRedis();
  const links = await Promise.all(
    [0, 1, 2].map(async () => ({
      toDatabase: await startProxy(mysql.port),
      toRedis: await startRedisProxy(redis),
    })),
  );
  const cluster: Cluster<Mysql, RedisClient> = await startCluster({
    ...options,
    mysql,
    redis: redisClient(redis.masterUrls[0]),
    nginx: false,
    env: (index, { DATABASE_URL }) => ({
      DATABASE_URL: links[index].toDatabase.route(DATABASE_URL),
      ...redisEnv(links[index].toRedis.address),
      ...env,
    }),
  });
  const nodes = cluster.replicas.map((process, index) => ({
    process,
    ...links[index],
    http: clientOf(process.url, cluster.adminToken),
  }));
  return {
    cluster,
    nodes,
    mysql,
    redis,
    sql: (sql: string, parameters?: unknown[]) =>
      queryDatabase<any>(cluster.databaseUrl, sql, parameters),
    /** The SELECTs from one table in the database's own log. */
    async selectsDuring(table: string, work: () => Promise<unknown>) {
      const statements = await mysql.statementsDuring(cluster.databaseUrl, work);
      return statements.filter((sql) => new RegExp(`^SELECT.*FROM \`?${table}\\b`, 's').test(sql));
    },
    /** Lifts the proxies' faults, and waits until every replica has noticed. */
    async heal() {
      for (const { toDatabase, toRedis, process, http } of nodes) {
        toDatabase.heal();
        toRedis.heal();
        process.thaw();
        await process.waitUntil(async () => (await http.get('/health/ready')).body.status === 'ok');
      }
    },
    async stop() {
      await cluster.stop();
      const proxies = links.flatMap(({ toDatabase, toRedis }) => [toDatabase, toRedis]);
      await Promise.all([redis, ...proxies].map((each) => each.stop()));
    },
  };
}

export type Rig<Mysql extends MysqlClient = MysqlClient> = Awaited<
  ReturnType<typeof startRig<Mysql>>
>;
export type Node = Rig['nodes'][number];

/** A rig for the enclosing file or `describe`, healed after each test. */
export function useRig<Mysql extends MysqlClient & { stop?(): Promise<unknown> }>(
  database: () => Promise<Mysql>,
  env?: Env,
) {
  const rig = {} as Rig<Mysql>;
  beforeAll(async () => void Object.assign(rig, await startRig(await database(), env)));
  afterEach(() => rig.heal());
  afterAll(async () => {
    await rig.stop?.();
    await rig.mysql?.stop?.();
  });
  return rig;
}

export const isStale = (answer: { headers: Record<string, string> }) =>
  /detail=stale/.test(answer.headers['cache-status'] ?? '');
