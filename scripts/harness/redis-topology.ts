import { startProxy, type TcpProxy } from './proxy/proxy.js';
import { type RedisAddress, startRedisCluster, startRedisSentinel } from './redis-group.js';
import { type RedisClient, redisClient, startRedis } from './redis.js';

export const TOPOLOGIES = ['server', 'sentinel', 'cluster'] as const;
export type Topology = (typeof TOPOLOGIES)[number];

/** Where a Redis of any topology is. Plain data, so that it can be passed between processes. */
export interface RedisLayout {
  address: RedisAddress;
  masterUrls: string[];
  /** Of every server and Sentinel. */
  ports: number[];
}

/** A Redis for tests that run on every topology. A fault strikes all its servers, so none fails over. */
export interface AnyRedis extends RedisLayout, Pick<RedisClient, 'command'> {
  freeze(): void;
  thaw(): void;
  kill(): Promise<unknown>;
  restart(): Promise<unknown>;
  stop(): Promise<unknown>;
}

/** Sends a command to every master, and returns the reply of the one that has its key. */
export function commandOn({ masterUrls }: RedisLayout): RedisClient['command'] {
  return async <Reply>(name: string, ...args: (string | number | Buffer)[]) => {
    const replies = masterUrls.map((url) => redisClient(url).command<Reply>(name, ...args));
    if (name.toUpperCase() === 'KEYS') return (await Promise.all(replies)).flat() as Reply;
    await Promise.allSettled(replies);
    // The other masters of a Cluster answer MOVED.
    return Promise.any(replies).catch(() => replies[0]!);
  };
}

export async function startAnyRedis(topology: Topology): Promise<AnyRedis> {
  const start = { server: undefined, sentinel: startRedisSentinel, cluster: startRedisCluster };
  const group = await start[topology]?.({ failAfterMs: 60_000 });
  const servers = group?.servers ?? [await startRedis()];
  const all = [...servers, ...(group?.sentinels ?? [])];
  const layout = {
    address: group?.address ?? { redisUrl: servers[0]!.url },
    masterUrls: servers.slice(0, Math.ceil(servers.length / 2)).map(({ url }) => url),
    ports: all.map(({ port }) => port),
  };
  return {
    ...layout,
    command: commandOn(layout),
    freeze: () => servers.forEach((server) => server.freeze()),
    thaw: () => servers.forEach((server) => server.thaw()),
    kill: () => Promise.all(servers.map((server) => server.kill())),
    restart: () => Promise.all(servers.map((server) => server.restart())),
    stop: () => Promise.all(all.map((server) => server.stop())),
  };
}

/** One proxy before all its servers. A client that is given `address` reaches them only through it. */
export async function startRedisProxy({
  address,
  ports: [port, ...peers],
}: Pick<RedisLayout, 'address' | 'ports'>): Promise<TcpProxy & { address: RedisAddress }> {
  const proxy = await startProxy(port!, peers);
  return {
    ...proxy,
    address: JSON.parse(proxy.translate(JSON.stringify(address))) as RedisAddress,
  };
}
