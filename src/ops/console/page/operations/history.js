/** How far back the plots go. */
export const WINDOW_MS = 60_000;
/** A replica reports once a second, and the page asks as often. After this long, one has failed. */
export const SILENCE_MS = 4000;
/** How long a silent replica keeps its card. One that was stopped on purpose looks the same. */
const REMEMBERED_MS = 5 * 60_000;

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const percent = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 1 });
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** Each measure gets `rate`, which turns a counter into its growth per second. */
export const MEASURES = [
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
].map((measure) => ({ format: compact, ...measure }));

/**
 * Adds reports to `histories`, which holds by replica id its last `report`, the time `heardAt` when
 * that came, and the `samples` of the measures between each two reports.
 */
export function record(histories, reports, now) {
  for (const report of reports) {
    const { report: last, heardAt, samples = [] } = histories.get(report.id) ?? {};
    const isSameRun = last?.startedAt === report.startedAt;
    const elapsedMs = isSameRun ? report.uptimeMs - last.uptimeMs : Infinity;
    // A dead replica's last report stays listed for some seconds. It is no sign of life.
    if (elapsedMs <= 0) continue;

    // Nothing is known of the time across a restart or a silence, so it is a gap, not an average.
    const isGap = Math.max(elapsedMs, now - heardAt) > SILENCE_MS || !isSameRun;
    const rate = (counter) =>
      isGap ? NaN : (1000 * (counter(report) - counter(last))) / elapsedMs;
    const sample = { at: now, values: MEASURES.map(({ value }) => value(rate)) };
    const recent = samples.filter(({ at }) => now - at <= WINDOW_MS);
    histories.set(report.id, { report, heardAt: now, samples: [...recent, sample] });
  }
  for (const [id, { heardAt }] of histories) {
    if (now - heardAt > REMEMBERED_MS) histories.delete(id);
  }
}
