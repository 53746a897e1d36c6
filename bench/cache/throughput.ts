import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import {
  freePort,
  LOOPBACK,
  startCluster,
  startNginx,
  startReplica,
} from '../../scripts/harness/index.js';
import { type Context, inTurns, type Row, wrk } from '../support/index.js';
import { generateMenu } from './menu.js';

const MENU = '/index/catalog.json';
const ROUNDS = 7;

interface Baseline {
  name: string;
  url: string;
}

/** One nginx worker, with our proxy rules on one port and `body` as a file on another. */
async function startNginxWithFile(context: Context, replicaPort: number, body: Buffer) {
  const address = `${LOOPBACK}:${await freePort()}`;
  const http = `server {
    listen ${address};
    root .;
    sendfile on;
    tcp_nopush on;
    open_file_cache max=10;
    keepalive_requests 1000000;
  }`;
  const nginx = await context.own(startNginx([replicaPort], { http }));
  await writeFile(join(nginx.folder, 'menu.json'), body);
  return { nginx, fileUrl: `http://${address}/menu.json` };
}

export async function throughput(context: Context): Promise<Row[]> {
  const env = { SEED_DEMO: 'true' };
  const cluster = await context.own(startCluster({ replicas: 1, nginx: false, env }));
  const get = (path: string): Promise<Response> => fetch(cluster.url + path);
  const bytesOf = async (path: string): Promise<Buffer> =>
    Buffer.from(await (await get(path)).arrayBuffer());

  await generateMenu(cluster, 200);
  const tenfold = await bytesOf(MENU);
  await generateMenu(cluster, 20);
  const [menu, product] = [await bytesOf(MENU), await bytesOf('/products/1')];
  const bodies = {
    '/menu': menu,
    '/gzip': gzipSync(menu),
    '/product': product,
    '/tenfold': tenfold,
  };
  for (const [key, body] of Object.entries(bodies)) await cluster.redis.command('SET', key, body);
  const { nginx, fileUrl } = await startNginxWithFile(context, cluster.replicas[0]!.port, menu);
  const bareServer = await context.own(
    startReplica(
      { REDIS_URL: cluster.redis.url },
      {
        entry: 'bench/cache/baseline-server.ts',
        execArgv: ['--import', import.meta.resolve('tsx')],
        readyPath: '/product',
      },
    ),
  );

  async function rate(
    url: string,
    headers: Record<string, string>,
    seconds: number,
  ): Promise<number> {
    const { perSecond, refused, socketErrors } = await wrk(url, { seconds, headers });
    if (refused + socketErrors > 0)
      throw new Error(`${refused + socketErrors} requests to ${url} failed`);
    return perSecond;
  }

  async function compare(name: string, url: string, base: Baseline, headers = {}): Promise<Row> {
    const { ours, theirs } = await inTurns(context.quick ? 1 : ROUNDS, {
      ours: () => rate(url, headers, 1),
      theirs: () => rate(base.url, headers, 1),
    });
    return { name, value: ours, unit: 'requests/s', baseline: { name: base.name, value: theirs } };
  }

  const size = ({ length }: Buffer): string =>
    `${(length / 1000).toFixed(length < 10_000 ? 1 : 0)} KB`;
  const bare = (path: string): Baseline => ({ name: 'bare node:http', url: bareServer.url + path });
  const menuUrl = cluster.url + MENU;
  for (const url of [menuUrl, bare('/menu').url]) await rate(url, {}, 2);
  const plain = await compare(`Menu, ${size(menu)}`, menuUrl, bare('/menu'));
  const parsing = await rate(bare('/parse-and-serialise').url, {}, context.seconds(5));
  const notModified = await compare('Menu, 304', menuUrl, bare('/304'), {
    'If-None-Match': (await get(MENU)).headers.get('etag'),
  });
  const gzipped = await compare(`Menu, gzip, ${size(bodies['/gzip'])}`, menuUrl, bare('/gzip'), {
    'Accept-Encoding': 'gzip, deflate, br',
  });
  const rows: Row[] = [
    { ...plain, target: { atLeast: 0.9 } },
    {
      ...plain,
      baseline: { name: 'Redis GET, parse, serialise', value: parsing },
      target: { atLeast: 30 },
    },
    await compare(plain.name, menuUrl, { name: 'nginx, from a file', url: fileUrl }),
    await compare('Menu, through nginx', nginx.url + MENU, {
      name: 'the replica itself',
      url: menuUrl,
    }),
    { ...gzipped, detail: true },
    { ...notModified, target: { atLeast: 0.85 }, detail: true },
    await compare(`One product, ${size(product)}`, `${cluster.url}/products/1`, bare('/product')),
  ];
  await generateMenu(cluster, 200);
  const large = await compare(`Tenfold menu, ${size(tenfold)}`, menuUrl, bare('/tenfold'));
  rows.push({ ...large, detail: true });
  await Promise.all([cluster, nginx, bareServer].map((server) => server.stop()));
  return rows;
}
