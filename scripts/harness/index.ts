export { tempFolder, type TempFolder } from './cleanup.js';
export { type Cluster, type ClusterOptions, startCluster } from './cluster.js';
export { askJson, type JsonAnswer, type JsonRequest, sendJson } from './json-client.js';
export {
  databaseName,
  type Flavor,
  type MysqlClient,
  mysqlClient,
  queryDatabase,
} from './mysql-client.js';
export { type MysqlServer, startMysql } from './mysql.js';
export { type Nginx, startNginx } from './nginx.js';
export { inProject } from './paths.js';
export { freePort, isFree, LOOPBACK } from './ports.js';
export { type PostgresServer, startPostgres } from './postgres.js';
export { type Process, run, startProcess } from './process.js';
export { ensurePrograms, findBinary, programPath, SEARCH_PATH, TEST_PROGRAMS } from './programs.js';
export { startProxy, type TcpProxy, type Trap } from './proxy/proxy.js';
export { type Received, type Receiver, startReceiver } from './receiver.js';
export {
  type RedisAddress,
  redisEnv,
  type RedisGroup,
  startRedisCluster,
  startRedisSentinel,
} from './redis-group.js';
export {
  type AnyRedis,
  commandOn,
  type RedisLayout,
  startAnyRedis,
  startRedisProxy,
  TOPOLOGIES,
  type Topology,
} from './redis-topology.js';
export { type RedisClient, redisClient, type RedisServer, startRedis } from './redis.js';
export { type SearchServer, startMeilisearch, startOpenSearch } from './search-servers.js';
export { buildRelease, RELEASE, type Release } from './release.js';
export { type Env, type Replica, type ReplicaOptions, runCli, startReplica } from './replica.js';
