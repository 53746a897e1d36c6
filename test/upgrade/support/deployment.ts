import Libsql from 'libsql';
import { join } from 'node:path';
import {
  buildRelease,
  type Env,
  queryDatabase,
  type Replica,
  runCli,
  startProxy,
  startRedis,
  startReplica,
  tempFolder,
} from '../../../scripts/harness/index.js';
import { freshDatabase } from '../../support/servers.js';
import type { Backend } from '../../support/shop.js';
import type { Columns } from '../compare/columns.js';
import { TOKENS } from './client.js';

export type Version = 'release' | 'current';

const COLUMNS: Record<Backend, string> = {
  sqlite: `SELECT t.name AS tableName, c.name, c.type, NOT c."notnull" AS nullable,
      c.dflt_value AS "default"
    FROM sqlite_schema t JOIN pragma_table_info(t.name) c WHERE t.type = 'table'`,
  mysql: `SELECT table_name AS tableName, column_name AS name, column_type AS type,
      is_nullable = 'YES' AS nullable, column_default AS \`default\`, collation_name AS \`collation\`
    FROM information_schema.columns WHERE table_schema = DATABASE()`,
};

/** A Redis to kill, and a database behind a link to cut. */
async function startServers() {
  const [redis, databaseUrl] = await Promise.all([startRedis(), freshDatabase()]);
  const link = await startProxy(Number(new URL(databaseUrl).port));
  const env = { DATABASE_URL: link.route(databaseUrl), REDIS_URL: redis.url, BINLOG: 'true' };
  return { redis, link, databaseUrl, env };
}

function querySqlite(file: string, sql: string): any[] {
  const database = new Libsql(file);
  try {
    return database.prepare(sql).all();
  } finally {
    database.close();
  }
}

/** One shop's empty storage, on which replicas and commands of either version can be run. */
export async function startDeployment(backend: Backend) {
  const entries = { release: (await buildRelease()).entry, current: undefined };
  const folder = tempFolder('upgrade');
  const servers = backend === 'mysql' ? await startServers() : undefined;
  const env: Env = {
    DATA_DIR: folder.path,
    ADMIN_TOKEN: TOKENS.admin,
    SERVICE_TOKEN: TOKENS.service,
    ...servers?.env,
  };
  const replicas: Replica[] = [];
  return {
    servers,
    async start(version: Version) {
      const settings = { ...env, REPLICA_ID: version };
      const replica = await startReplica(settings, { entry: entries[version] });
      replicas.push(replica);
      return replica;
    },
    command: (version: Version, ...args: string[]) =>
      runCli(args, env, { entry: entries[version] }),
    async columns() {
      const rows = servers
        ? await queryDatabase(servers.databaseUrl, COLUMNS.mysql)
        : querySqlite(join(folder.path, 'catalog.sqlite'), COLUMNS.sqlite);
      const columns: Columns = {};
      for (const { tableName, name, nullable, ...column } of rows) {
        (columns[tableName] ??= {})[name] = { ...column, nullable: Boolean(nullable) };
      }
      return columns;
    },
    async stop() {
      await Promise.all(replicas.map((replica) => replica.kill().then(replica.stop)));
      await Promise.all([servers?.link.stop(), servers?.redis.stop(), folder.remove()]);
    },
  };
}

export type Deployment = Awaited<ReturnType<typeof startDeployment>>;
