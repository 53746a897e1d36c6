import { gzipSync } from 'node:zlib';
import { startCluster, startReplica } from '../../scripts/harness/index.js';
import { type Context, median, type Row, wrk } from '../support/index.js';
import { generateMenu } from './menu.js';

const MENU = '/index/catalog.json';
const ROUNDS = 3;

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
  const baseline = await context.own(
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

  /** The two take turns, so that a slow moment of the machine hits both. */
  async function compare(name: string, path: string, basePath: string, headers = {}): Promise<Row> {
    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let round = 0; round < (context.quick ? 1 : ROUNDS); round++) {
      ours.push(await rate(cluster.url + path, headers, context.seconds(3)));
      theirs.push(await rate(baseline.url + basePath, headers, context.seconds(3)));
    }
    const bare = { name: 'bare node:http', value: median(theirs) };
    return { name, value: median(ours), unit: 'requests/s', baseline: bare };
  }

  const size = ({ length }: Buffer): string =>
    `${(length / 1000).toFixed(length < 10_000 ? 1 : 0)} KB`;
  for (const url of [cluster.url + MENU, `${baseline.url}/menu`]) await rate(url, {}, 2);
  const plain = await compare(`Menu, ${size(menu)}`, MENU, '/menu');
  const parsing = await rate(`${baseline.url}/parse-and-serialise`, {}, context.seconds(5));
  const rows: Row[] = [
    { ...plain, target: { atLeast: 0.75 } },
    {
      ...plain,
      baseline: { name: 'Redis GET, parse, serialise', value: parsing },
      target: { atLeast: 30 },
    },
    await compare(`Menu, gzip, ${size(bodies['/gzip'])}`, MENU, '/gzip', {
      'Accept-Encoding': 'gzip, deflate, br',
    }),
    await compare('Menu, 304', MENU, '/304', {
      'If-None-Match': (await get(MENU)).headers.get('etag'),
    }),
    await compare(`One product, ${size(product)}`, '/products/1', '/product'),
  ];
  await generateMenu(cluster, 200);
  rows.push(await compare(`Tenfold menu, ${size(tenfold)}`, MENU, '/tenfold'));
  await cluster.stop();
  return rows;
}
