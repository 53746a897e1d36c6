import { Redis } from 'ioredis';
import { tempFolder } from './cleanup.js';
import { freePort, LOOPBACK } from './ports.js';
import { startProcess } from './process.js';
import { programPath } from './programs.js';
import { type Server, startServer } from './server.js';

export interface RedisOptions {
  password?: string;
  /** More arguments for redis-server. */
  args?: string[];
}

export interface RedisClient {
  url: string;
  port: number;
  command<Reply = unknown>(name: string, ...args: (string | number | Buffer)[]): Promise<Reply>;
}

export type RedisServer = Server & RedisClient;

/** Each command has its own connection, so there is nothing to close or to reconnect. */
export function redisClient(url: string): RedisClient {
  return {
    url,
    port: Number(new URL(url).port),
    async command<Reply>(name: string, ...args: (string | number | Buffer)[]) {
      const redis = new Redis(url, { retryStrategy: () => null }).on('error', () => {});
      try {
        return (await redis.call(name, ...args)) as Reply;
      } finally {
        redis.disconnect();
      }
    },
  };
}

/** Saves only on SAVE, so a restart comes back empty or from that snapshot. */
export async function startRedis({ password, args = [] }: RedisOptions = {}): Promise<RedisServer> {
  const binary = await programPath('redis');
  const port = await freePort();
  const folder = tempFolder('redis');
  const settings = ['--bind', LOOPBACK, '--port', `${port}`, '--dir', folder.path, '--save', ''];
  if (password) settings.push('--requirepass', password);
  const server = await startServer({
    port,
    folder,
    disposable: true,
    launch: () => startProcess(binary, [...settings, ...args]),
    isReady: (redis) => /ready to accept connections/i.test(redis.output()),
  });
  const credentials = password ? `:${encodeURIComponent(password)}@` : '';
  return Object.assign(server, redisClient(`redis://${credentials}${LOOPBACK}:${port}`));
}
