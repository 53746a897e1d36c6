import { randomBytes } from 'node:crypto';
import type { MysqlClient } from './mysql-client.js';
import { type MysqlServer, startMysql } from './mysql.js';
import { type Nginx, type NginxOptions, startNginx } from './nginx.js';
import { type RedisClient, type RedisServer, startRedis } from './redis.js';
import { type Env, type Replica, type ReplicaOptions, startReplica } from './replica.js';

export interface ClusterOptions<Mysql, Redis> extends ReplicaOptions {
  /** Defaults to 3. */
  replicas?: number;
  /** Settings for every replica, or for each by its index. */
  env?: Env | ((index: number, defaults: { DATABASE_URL: string; REDIS_URL: string }) => Env);
  /** Defaults to true. Without it, `url` is the first replica's. */
  nginx?: boolean | NginxOptions;
  /** Servers to use, and to leave running. Private ones are started otherwise. */
  mysql?: Mysql;
  redis?: Redis;
}

export interface Cluster<Mysql = MysqlServer, Redis = RedisServer> {
  url: string;
  replicas: Replica[];
  nginx?: Nginx;
  mysql: Mysql;
  redis: Redis;
  databaseUrl: string;
  keyPrefix: string;
  adminToken: string;
  serviceToken: string;
  /** The settings that all replicas share, for one more replica or for `runCli`. */
  env: Env;
  stop(): Promise<void>;
}

/** Lets every start finish before failing, so that none is still on its way when we clean up. */
async function allStarted<T extends unknown[]>(starts: [...T]) {
  await Promise.allSettled(starts);
  return Promise.all(starts);
}

/** Replicas that start together on an empty database, with a key prefix and tokens of their own. */
export async function startCluster<
  Mysql extends MysqlClient = MysqlServer,
  Redis extends RedisClient = RedisServer,
>(options: ClusterOptions<Mysql, Redis> = {}): Promise<Cluster<Mysql, Redis>> {
  const { replicas: count = 3, env: extra = {}, nginx: proxy = true } = options;
  const started: { kill(): Promise<unknown>; stop(): Promise<unknown> }[] = [];
  async function own<T extends (typeof started)[number]>(starting: Promise<T>): Promise<T> {
    started.push(await starting);
    return starting;
  }
  async function stop(): Promise<void> {
    // Its data goes with it, so there is nothing to drain, and a frozen server can't delay us.
    await Promise.all(started.map((server) => server.kill().then(() => server.stop())));
  }

  try {
    const [mysql, redis] = (await allStarted([
      options.mysql ?? own(startMysql()),
      options.redis ?? own(startRedis()),
    ])) as [Mysql, Redis];
    const env = {
      DATABASE_URL: await mysql.createDatabase(),
      REDIS_URL: redis.url,
      KEY_PREFIX: `catalog-${randomBytes(4).toString('hex')}:`,
      ADMIN_TOKEN: randomBytes(24).toString('hex'),
      SERVICE_TOKEN: randomBytes(24).toString('hex'),
      ...(typeof extra === 'function' ? {} : extra),
    };
    const replicas = await allStarted(
      Array.from({ length: count }, (_, index) => {
        const ownEnv = typeof extra === 'function' ? extra(index, env) : {};
        const settings = { REPLICA_ID: `replica-${index + 1}`, ...env, ...ownEnv };
        return own(startReplica(settings, options));
      }),
    );
    const ports = replicas.map((replica) => replica.port);
    const nginx = proxy ? await own(startNginx(ports, proxy === true ? {} : proxy)) : undefined;
    return {
      url: (nginx ?? replicas[0]!).url,
      replicas,
      nginx,
      mysql,
      redis,
      databaseUrl: env.DATABASE_URL,
      keyPrefix: env.KEY_PREFIX,
      adminToken: env.ADMIN_TOKEN,
      serviceToken: env.SERVICE_TOKEN,
      env,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
