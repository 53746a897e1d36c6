import { askJson } from '../../scripts/harness/index.js';
import { inTurns, wrk, type Context, type Row } from '../support/index.js';
import type { Engine } from './engine.js';
import { REPLICAS } from './ours.js';
import { requestsOf, WORKLOADS, type Request, type Workload } from './workloads.js';

export type Engines = Record<'ours' | 'Meilisearch' | 'OpenSearch', Engine>;

export const CONNECTIONS = 16;
export const REQUESTS = 5000;
const CHECKED_REQUESTS = 40;

/** Sends the requests in turn, round and round. */
async function rateOf(engine: Engine, requests: Request[], seconds: number): Promise<number> {
  const lines = requests.map((request) => {
    const { path, body } = engine.httpOf(request);
    if (!body) return `wrk.format("GET", "${path}")`;
    return `wrk.format("POST", "${path}", nil, [=[${JSON.stringify(body)}]=])`;
  });
  // Every engine gets as many wrk processes, each with its own share of the requests.
  const rates = Array.from({ length: REPLICAS }, async (_, client) => {
    const script = `
      local all, at = {}, 0
      function init() all = { ${lines.filter((_, at) => at % REPLICAS === client).join(',\n')} } end
      function request() at = at % #all + 1; return all[at] end`;
    const result = await wrk(engine.urls?.[client] ?? engine.url, {
      seconds,
      connections: Math.round(CONNECTIONS / REPLICAS),
      headers: { 'content-type': 'application/json' },
      script,
    });
    if (result.refused + result.socketErrors > 0) throw new Error(JSON.stringify(result));
    return result.perSecond;
  });
  return (await Promise.all(rates)).reduce((sum, rate) => sum + rate);
}

/** An engine that found nothing would be quick for no good reason. */
async function checkAnswers(name: string, engine: Engine, requests: Request[]): Promise<void> {
  let empty = 0;
  for (const request of requests.slice(0, CHECKED_REQUESTS)) {
    if (!(engine.totalOf(await askJson(engine.url, engine.httpOf(request))) > 0)) empty++;
  }
  // A typo may make another word, which is then not corrected.
  if (empty > CHECKED_REQUESTS / 10) throw new Error(`${name} found nothing ${empty} times`);
}

function targetOf({ words, isFaceted }: Workload): Row['target'] {
  return { atLeast: isFaceted && words > 0 ? 2 : 1 };
}

export async function measureThroughput(
  context: Context,
  engines: Engines,
  size: number,
): Promise<Row[]> {
  const requests = WORKLOADS.map((workload) => requestsOf(workload, size, REQUESTS));
  const mixed = requests[0]!.slice(0, 1000).flatMap((_, at) => requests.map((each) => each[at]!));
  // Java needs the longest to compile what is hot.
  await rateOf(engines.OpenSearch, mixed, context.quick ? 30 : 60);
  await rateOf(engines.Meilisearch, mixed, 2);
  await rateOf(engines.ours, mixed, 6);

  const rows: Row[] = [];
  for (const [at, workload] of WORKLOADS.entries()) {
    for (const [name, engine] of Object.entries(engines))
      await checkAnswers(name, engine, requests[at]!);
    const turn = (engine: Engine) => () => rateOf(engine, requests[at]!, 2);
    const { ours, alone, ...peers } = await inTurns(context.quick ? 1 : 3, {
      ours: turn(engines.ours),
      alone: turn({ ...engines.ours, urls: undefined }),
      Meilisearch: turn(engines.Meilisearch),
      OpenSearch: turn(engines.OpenSearch),
    });
    const [faster, slower] = Object.entries(peers)
      .map(([name, value]) => ({ name, value }))
      .sort((a, b) => b.value - a.value);
    const row = { name: workload.name, value: ours, unit: 'requests/s', baseline: faster };
    rows.push(
      { ...row, target: targetOf(workload) },
      { ...row, baseline: slower, detail: true },
      {
        ...row,
        name: `${workload.name}, one replica`,
        value: alone,
        detail: workload.words !== 1,
      },
    );
  }
  return rows;
}
