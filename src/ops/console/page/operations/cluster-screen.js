import { useMemo, useState } from 'preact/hooks';
import { useTick } from '../client/clock.js';
import { isOutdated, useLive } from '../client/live.js';
import { html } from '../ui/html.js';
import { Heading, Loaded } from '../ui/parts.js';
import { Burst } from './burst.js';
import { MEASURES, record, SILENCE_MS } from './history.js';
import { ReplicaCard } from './replica-card.js';

const REDIS_DOWN =
  'Redis is down, so only the replica that answers can report. Others may be well.';

export function ClusterScreen() {
  const read = useLive('admin/status', { everyMs: 1000 });
  const [histories] = useState(() => new Map());
  useTick();
  // Unlike `performance.now()`, this also counts the time for which the computer slept.
  const now = Date.now();
  useMemo(() => read.data && record(histories, read.data.replicas, now), [read.data]);

  const replicas = [...histories.values()].sort((a, b) =>
    a.report.id.localeCompare(b.report.id, 'en', { numeric: true }),
  );
  // One scale for each measure, so that the replicas can be compared by eye.
  const samples = replicas.flatMap((history) => history.samples);
  const tops = MEASURES.map((_, at) =>
    Math.max(1, ...samples.map(({ values }) => values[at] || 0)),
  );
  const card = (history) =>
    html`<${ReplicaCard} key=${history.report.id} ...${{ history, tops, now }} />`;

  const reporting = replicas.filter(({ heardAt }) => now - heardAt <= SILENCE_MS);
  const note = `${reporting.length} of ${replicas.length} reporting · the last 60 s`;
  const cards = ({ redis }) => html`
    ${redis === 'down' && !isOutdated(read) && html`<p class="notice warning">${REDIS_DOWN}</p>`}
    <ul class="stack" aria-label="Replicas">
      ${replicas.map(card)}
    </ul>
  `;
  return html`
    <${Heading} title="Replicas" note=${read.data && note} />
    <div class="stack">
      <${Loaded} read=${read} show=${cards} />
      <${Burst} />
    </div>
  `;
}
