import { byId, element } from './dom.js';
import { plot, WINDOW_MS } from './plot.js';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const percent = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 1 });
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** Each measure gets `rate`, which turns a counter into its growth per second. */
const MEASURES = [
  { label: 'Requests/s', value: (rate) => rate(({ requests }) => requests.answered) },
  {
    label: 'Hit ratio',
    format: percent,
    // NaN, and so a gap in the plot, while nothing is read.
    value: (rate) =>
      rate(({ cache }) => cache.reads.memory + cache.reads.shared) /
      rate(({ cache }) => sum(Object.values(cache.reads))),
  },
  { label: 'DB loads/s', value: (rate) => rate(({ cache }) => cache.loads) },
  { label: 'Lock waits/s', value: (rate) => rate(({ locks }) => locks.waited) },
  { label: 'Orders/s', value: (rate) => rate(({ stock }) => stock.orders) },
];

/** By replica id: its last report, and the measures between each two reports. */
const histories = new Map();

export function showReplicas(reports) {
  const now = performance.now();
  for (const report of reports) record(report, now);
  for (const [id, { seenAt }] of histories) if (now - seenAt > WINDOW_MS) histories.delete(id);

  // One scale for each measure, so that the replicas can be compared by eye.
  const samples = reports.flatMap(({ id }) => histories.get(id).samples);
  const tops = MEASURES.map((_, i) => Math.max(1, ...samples.map(({ values }) => values[i] || 0)));
  byId('replicas').replaceChildren(...reports.map((report) => replicaCard(report, tops, now)));
}

function record(report, now) {
  const { last, samples = [] } = histories.get(report.id) ?? {};
  // After a restart the counters begin again, and no rate spans the two lives.
  const seconds =
    last?.startedAt === report.startedAt ? (report.uptimeMs - last.uptimeMs) / 1000 : 0;
  if (seconds > 0) {
    const rate = (counter) => (counter(report) - counter(last)) / seconds;
    samples.push({ at: now, values: MEASURES.map(({ value }) => value(rate)) });
  }
  histories.set(report.id, {
    last: seconds < 0 ? last : report,
    seenAt: now,
    samples: samples.filter(({ at }) => now - at <= WINDOW_MS),
  });
}

function replicaCard({ id, degraded, uptimeMs, residentBytes, cache }, tops, now) {
  const figures = MEASURES.map(({ label, format = compact }, i) => {
    const points = histories
      .get(id)
      .samples.map(({ at, values }) => [now - at, values[i] / tops[i]]);
    const latest = histories.get(id).samples.at(-1)?.values[i];
    const figure = element('b', {}, Number.isFinite(latest) ? format.format(latest) : '–');
    const title = `The top of the plot is ${format.format(tops[i])}`;
    return element(
      'div',
      { title },
      element('dt', {}, label),
      element('dd', {}, figure, plot(points)),
    );
  });
  const facts = [
    `up ${duration(uptimeMs)}`,
    `${Math.round(residentBytes / 2 ** 20)} MB`,
    `${compact.format(cache.entries)} cached`,
    ...(cache.followsBinlog ? ['follows the binlog'] : []),
  ];
  const health =
    degraded.length > 0
      ? element('span', { className: 'badge warning' }, `No ${degraded.join(', no ')}`)
      : element('span', { className: 'badge good' }, 'Healthy');
  const summary = element('p', { className: 'note' }, facts.join(' · '));
  const header = element('header', {}, element('h3', {}, id), health, summary);
  return element('li', { className: 'card replica' }, header, element('dl', {}, ...figures));
}

function duration(ms) {
  const units = [
    ['d', 86_400_000],
    ['h', 3_600_000],
    ['min', 60_000],
  ];
  const [name, size] = units.find(([, size]) => ms >= size) ?? ['s', 1000];
  return `${Math.floor(ms / size)} ${name}`;
}
