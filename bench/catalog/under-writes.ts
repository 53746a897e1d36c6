import { setTimeout as sleep } from 'node:timers/promises';
import { inTurns, wrk, type Context, type Row } from '../support/index.js';
import type { GeneratedShop } from './generated-shop.js';
import { write } from './requests.js';

const PAGES = 300;
const WRITES_PER_SECOND = 5;
const SORTS = ['newest', 'price', 'name'];
const ROUTES = { '/products': '&limit=24', '/search': '&facets=category,vendor,tag,price' };

export const UNDER_WRITES_METHOD = `Under writes: wrk asks one replica with 100,000 products for ${PAGES}
category pages of 24, by Zipf's law, with the roots the most wanted, in three orders. \`/search\` also
counts four facets. Meanwhile ${WRITES_PER_SECOND} prices change a second, each of a product that is on one of those pages.
The baseline is the same load without the writes, and each figure is the median of seven alternating rounds of 5 s.`;

/** The ten roots, their hundred branches, and leaves from all over the tree. */
function queryOf(rank: number): string {
  const id = rank < 10 ? 1 + rank : rank < 110 ? 90 + rank : 1000 + 5 * (rank - 110);
  return `categoryId=${id}&sort=${SORTS[rank % SORTS.length]}`;
}

function zipfScript(paths: string[]): string {
  return `
local paths, draws = {"${paths.join('","')}"}, {}
function init()
  for rank, path in ipairs(paths) do
    local request = wrk.format("GET", path)
    for _ = 1, math.floor(10 * #paths / rank) do draws[#draws + 1] = request end
  end
end
function request() return draws[math.random(#draws)] end`;
}

async function idsOn({ url }: GeneratedShop, paths: string[]): Promise<number[]> {
  const ids: number[] = [];
  for (const path of paths) {
    const { items } = (await (await fetch(url + path)).json()) as { items: { id: number }[] };
    ids.push(...items.map(({ id }) => id));
  }
  return ids;
}

export async function measureUnderWrites(
  context: Context,
  name: string,
  shop: GeneratedShop,
): Promise<Row[]> {
  const seconds = context.seconds(5);
  const rows: Row[] = [];
  let changes = 0;
  for (const [route, rest] of Object.entries(ROUTES)) {
    const paths = Array.from({ length: PAGES }, (_, rank) => `${route}?${queryOf(rank)}${rest}`);
    const ids = await idsOn(shop, paths);

    const read = async (): Promise<number> => {
      const headers = { 'Accept-Encoding': 'gzip' };
      const result = await wrk(shop.url, { seconds, headers, script: zipfScript(paths) });
      if (result.refused + result.socketErrors > 0) throw new Error(`${route} failed under load`);
      return result.perSecond;
    };
    const changePrice = async (_: unknown, turn: number): Promise<void> => {
      await sleep((turn * 1000) / WRITES_PER_SECOND);
      const id = ids[(++changes * 7919) % ids.length]!;
      const items = [{ sku: `SKU-${id}-A`, price: `${10 + (changes % 200)}.50` }];
      await write(shop, 'PATCH', '/variants', { items });
    };
    const readAndWrite = async (): Promise<number> => {
      const writes = Array.from({ length: seconds * WRITES_PER_SECOND }, changePrice);
      return (await Promise.all([read(), ...writes]))[0];
    };

    await readAndWrite();
    const rates = await inTurns(context.quick ? 3 : 7, { read, readAndWrite });
    rows.push({
      name: `${name}, ${route} under ${WRITES_PER_SECOND} price changes a second`,
      value: rates.readAndWrite,
      unit: 'requests/s',
      baseline: { name: 'no writes', value: rates.read },
      target: { atLeast: 0.7 },
    });
  }
  return rows;
}
