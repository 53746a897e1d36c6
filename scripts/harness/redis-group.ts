import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { tempFolder } from './cleanup.js';
import { freePort, LOOPBACK } from './ports.js';
import { startProcess } from './process.js';
import { programPath } from './programs.js';
import { redisClient, type RedisServer, startRedis } from './redis.js';
import { type Server, startServer } from './server.js';

export interface RedisGroupOptions {
  password?: string;
  /** How long a master may be silent before it is replaced. Defaults to 2,000. */
  failAfterMs?: number;
}

/** As the `lock` and `cache` exports take it. */
export interface RedisAddress {
  redisUrl: string;
  sentinels?: string[];
  sentinelName?: string;
  clusterNodes?: string[];
}

/** Masters with a replica each, and whatever replaces a master that fails. */
export interface RedisGroup {
  address: RedisAddress;
  /** Those that hold data. The first half began as the masters. */
  servers: RedisServer[];
  sentinels: Server[];
  /** The server that takes writes to this key. Ask while all servers run. */
  masterOf(key: string): Promise<RedisServer>;
  /** Begins a planned failover from this master to its replica. */
  handOver(master: RedisServer): Promise<unknown>;
  /** Waits until every master has a replica that could take its place. */
  settled(): Promise<void>;
  stop(): Promise<void>;
}

const SENTINEL_NAME = 'shop';
const SLOTS = 16_384;
/** A master otherwise waits 5 s for more replicas before it sends its data. */
const SYNC_AT_ONCE = ['--repl-diskless-sync-delay', '0'];

const addressOf = ({ port }: Server): string => `${LOOPBACK}:${port}`;
const times = <T>(count: number, start: () => Promise<T>): Promise<T[]> =>
  Promise.all(Array.from({ length: count }, start));

/** Give it a server that takes no writes, so that whatever ignores the other addresses fails. */
const urlOf = (server: Server, password?: string): string =>
  `redis://${password ? `:${encodeURIComponent(password)}@` : ''}${addressOf(server)}`;

const dataArgs = (password?: string): string[] =>
  password ? [...SYNC_AT_ONCE, '--masterauth', password] : SYNC_AT_ONCE;

async function stopAll(servers: Server[]): Promise<void> {
  await Promise.all(servers.map((server) => server.stop()));
}

async function replicasInSync(servers: RedisServer[]): Promise<boolean> {
  const infos = await Promise.all(
    servers.map((each) => each.command<string>('INFO', 'replication')),
  );
  return (
    infos.filter((info) => info.includes('master_link_status:up')).length === servers.length / 2
  );
}

/** The settings that give a replica of the service this address. */
export function redisEnv(address: RedisAddress): Record<string, string> {
  const { redisUrl, sentinels, sentinelName = '', clusterNodes } = address;
  return {
    REDIS_URL: redisUrl,
    ...(sentinels && { REDIS_SENTINELS: sentinels.join(), REDIS_SENTINEL_NAME: sentinelName }),
    ...(clusterNodes && { REDIS_CLUSTER_NODES: clusterNodes.join() }),
  };
}

async function startSentinel(master: Server, options: RedisGroupOptions): Promise<Server> {
  const { password, failAfterMs = 2000 } = options;
  const [binary, port] = [await programPath('redis'), await freePort()];
  const folder = tempFolder('sentinel');
  const file = join(folder.path, 'sentinel.conf');
  const lines = [
    `bind ${LOOPBACK}`,
    `port ${port}`,
    `sentinel monitor ${SENTINEL_NAME} ${LOOPBACK} ${master.port} 2`,
    `sentinel down-after-milliseconds ${SENTINEL_NAME} ${failAfterMs}`,
    // A tied election is held again after twice this.
    `sentinel failover-timeout ${SENTINEL_NAME} ${failAfterMs}`,
    password ? `sentinel auth-pass ${SENTINEL_NAME} ${JSON.stringify(password)}` : '',
  ];
  await writeFile(file, lines.join('\n'));
  return startServer({
    port,
    folder,
    disposable: true,
    launch: () => startProcess(binary, [file, '--sentinel']),
    isReady: (sentinel) => sentinel.output().includes('+monitor'),
  });
}

/** A master, its replica, and three Sentinels. */
export async function startRedisSentinel(options: RedisGroupOptions = {}): Promise<RedisGroup> {
  const { password } = options;
  const args = dataArgs(password);
  const first = await startRedis({ password, args });
  const second = await startRedis({
    password,
    args: [...args, '--replicaof', LOOPBACK, `${first.port}`],
  });
  const servers = [first, second];
  await second.waitUntil(() => replicasInSync(servers));
  const sentinels = await times(3, () => startSentinel(first, options));
  const ask = <Reply>(sentinel: Server, question: string): Promise<Reply> =>
    redisClient(`redis://${addressOf(sentinel)}`).command('SENTINEL', question, SENTINEL_NAME);

  async function seesAll(sentinel: Server): Promise<boolean> {
    const others = await ask<unknown[]>(sentinel, 'SENTINELS');
    const replicas = JSON.stringify(await ask(sentinel, 'REPLICAS'));
    return others.length === 2 && /"flags".?"slave".*"master-link-status".?"ok"/.test(replicas);
  }

  const group: RedisGroup = {
    address: {
      redisUrl: urlOf(sentinels[0]!, password),
      sentinels: sentinels.map(addressOf),
      sentinelName: SENTINEL_NAME,
    },
    servers,
    sentinels,
    async masterOf() {
      const [, port] = await ask<string[]>(sentinels[0]!, 'GET-MASTER-ADDR-BY-NAME');
      return servers.find((server) => server.port === Number(port))!;
    },
    handOver: () => ask(sentinels[0]!, 'FAILOVER'),
    async settled() {
      await first.waitUntil(() => replicasInSync(servers));
      for (const sentinel of sentinels) await sentinel.waitUntil(() => seesAll(sentinel));
    },
    stop: () => stopAll([...sentinels, ...servers]),
  };
  await group.settled();
  return group;
}

/** Three masters with a replica each. */
export async function startRedisCluster(options: RedisGroupOptions = {}): Promise<RedisGroup> {
  const { password, failAfterMs = 2000 } = options;
  const nodes = await times(6, async () => {
    const busPort = await freePort();
    const args = [
      ...dataArgs(password),
      ...['--cluster-enabled', 'yes', '--cluster-port', `${busPort}`],
      ...['--cluster-node-timeout', `${failAfterMs}`],
      // Nodes list a replica only once it has received something, if only a ping.
      ...['--repl-ping-replica-period', '1'],
    ];
    return Object.assign(await startRedis({ password, args }), { busPort });
  });
  const masters = nodes.slice(0, 3);
  for (const [index, master] of masters.entries()) {
    const [from, to] = [index, index + 1].map((third) => Math.floor((third * SLOTS) / 3));
    await master.command('CLUSTER', 'ADDSLOTSRANGE', from!, to! - 1);
    await master.command('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
  }
  for (const [index, node] of nodes.entries()) {
    for (const other of nodes.slice(index + 1)) {
      await node.command('CLUSTER', 'MEET', LOOPBACK, other.port, other.busPort);
    }
  }
  for (const [index, replica] of nodes.slice(3).entries()) {
    const id = await masters[index]!.command<string>('CLUSTER', 'MYID');
    await replica.waitUntil(() => replica.command('CLUSTER', 'REPLICATE', id));
  }

  async function seesAll(node: RedisServer): Promise<boolean> {
    const known = await node.command<string>('CLUSTER', 'NODES');
    if (known.match(/slave /g)?.length !== 3 || known.includes('fail')) return false;
    return (await node.command<string>('CLUSTER', 'INFO')).includes('cluster_state:ok');
  }

  const group: RedisGroup = {
    address: { redisUrl: urlOf(nodes[5]!, password), clusterNodes: masters.map(addressOf) },
    servers: nodes,
    sentinels: [],
    async masterOf(key) {
      type Range = [from: number, to: number, master: [host: string, port: number]];
      const slot = await nodes[0]!.command<number>('CLUSTER', 'KEYSLOT', key);
      const ranges = await nodes[0]!.command<Range[]>('CLUSTER', 'SLOTS');
      const [, , [, port]] = ranges.find(([from, to]) => from <= slot && slot <= to)!;
      return nodes.find((node) => node.port === port)!;
    },
    handOver: (master) => nodes[(nodes.indexOf(master) + 3) % 6]!.command('CLUSTER', 'FAILOVER'),
    async settled() {
      await nodes[0]!.waitUntil(() => replicasInSync(nodes));
      for (const node of nodes) await node.waitUntil(() => seesAll(node));
    },
    stop: () => stopAll(nodes),
  };
  await group.settled();
  return group;
}
