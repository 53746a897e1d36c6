export type { RedisClient } from './client.js';
export { RedisConnection, type RedisUse } from './redis-connection.js';
export type { Command } from './link.js';
export {
  hashTag,
  namesDatabase,
  parseAddress,
  usesRedis,
  type RedisConnectionOptions,
} from './options.js';
export type { RedisProblem } from './problems.js';
export { Script } from './script.js';
