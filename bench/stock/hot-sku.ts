import { type Cluster, startReplica } from '../../scripts/harness/index.js';
import { type Context, median, type Row, withPeakMemory } from '../support/index.js';
import { CONNECTIONS, drive, ordersOf, type Rate, settledOnHand } from './load.js';

const ROUNDS = 3;
const LOCK = 'Redis lock and transaction per request';
const UPDATE = 'conditional UPDATE per request';
const ANSWER = 'bare `node:http` that only parses and answers';

/** One SKU: the service and both baselines take turns, so a slow moment of the machine hits all. */
export async function hotSku(context: Context, cluster: Cluster): Promise<Row[]> {
  const options = {
    entry: 'bench/stock/baseline-server.ts',
    execArgv: ['--import', import.meta.resolve('tsx')],
  };
  const bare = await Promise.all(
    cluster.replicas.map(() => context.own(startReplica(cluster.env, options))),
  );

  async function sell(
    servers: { url: string }[],
    path: string,
    seconds: number,
    connections = CONNECTIONS,
  ) {
    const before = await settledOnHand(cluster, 'hot');
    const script = ordersOf(['"hot"'], path);
    const rate = await drive(servers, cluster.serviceToken, { script, seconds, connections });
    const unanswered = before - (await settledOnHand(cluster, 'hot')) - rate.answered;
    if (unanswered >= 0 && unanswered <= connections) return rate;
    throw new Error(`${path}: the units gone differ from the orders answered by ${unanswered}`);
  }

  const [ours, lock, update, answer]: [Rate[], Rate[], Rate[], Rate[]] = [[], [], [], []];
  const seconds = context.seconds(3);
  const answerOnly = () =>
    drive(bare, cluster.serviceToken, { script: ordersOf(['"hot"'], '/answer'), seconds: 2 });
  await answerOnly();
  let peakMb = 0;
  for (const path of ['/lock', '/update']) await sell(bare, path, 1);
  for (let round = 0; round < (context.quick ? 1 : ROUNDS); round++) {
    const selling = sell(cluster.replicas, '/stock/deductions', seconds);
    const watched = await Promise.all(
      cluster.replicas.map(({ pid }) => withPeakMemory(pid, () => selling)),
    );
    peakMb = Math.max(peakMb, ...watched.map((replica) => replica.peakMb));
    ours.push(await selling);
    lock.push(await sell(bare, '/lock', seconds));
    update.push(await sell(bare, '/update', seconds));
    answer.push(await answerOnly());
  }
  const alone = await sell(cluster.replicas.slice(0, 1), '/stock/deductions', 2, 1);
  const bareAlone = await sell(bare.slice(0, 1), '/lock', 2, 1);
  await Promise.all(bare.map((server) => server.stop()));

  const compare = (figure: keyof Rate, name: string, rates: Rate[]) => ({
    value: median(ours.map((rate) => rate[figure])),
    baseline: { name, value: median(rates.map((rate) => rate[figure])) },
  });
  const orders = { name: 'One hot SKU', unit: 'orders/s' };
  const p99 = { name: 'One hot SKU, p99', unit: 'ms', target: { atMost: 1 } };
  return [
    { ...orders, ...compare('perSecond', LOCK, lock), target: { atLeast: 20 } },
    { ...orders, ...compare('perSecond', UPDATE, update), target: { atLeast: 6 } },
    { ...orders, ...compare('perSecond', ANSWER, answer), detail: true },
    { ...p99, ...compare('p99Ms', LOCK, lock), detail: true },
    { ...p99, ...compare('p99Ms', UPDATE, update) },
    {
      name: 'Largest replica under that load',
      value: peakMb,
      unit: 'MB',
      target: { atMost: 300 },
      detail: true,
    },
    {
      name: 'One client alone, median',
      value: alone.p50Ms,
      unit: 'ms',
      baseline: { name: LOCK, value: bareAlone.p50Ms },
    },
  ];
}
