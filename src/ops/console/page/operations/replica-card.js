import { duration, number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Badge } from '../ui/parts.js';
import { MEASURES, SILENCE_MS } from './history.js';
import { Plot } from './plot.js';

/** `tops` has the top of each measure's scale. */
export function ReplicaCard({ history: { report, heardAt, samples }, tops, now }) {
  const silentMs = now - heardAt;
  const isSilent = silentMs > SILENCE_MS;
  const figure = ({ label, format }, index) => {
    const latest = isSilent ? NaN : samples.at(-1).values[index];
    const points = samples.map(({ at, values }) => [now - at, values[index] / tops[index]]);
    return html`
      <div title="The top of the plot is ${format.format(tops[index])}">
        <dt>${label}</dt>
        <dd>
          <b>${Number.isFinite(latest) ? format.format(latest) : '–'}</b>
          <${Plot} points=${points} />
        </dd>
      </div>
    `;
  };
  const problem = ({ cause, fix }) => html`<p class="notice warning">${cause}. ${fix}.</p>`;
  return html`
    <li class="card replica ${isSilent ? 'silent' : ''}">
      <header>
        <h2>${report.id}</h2>
        ${
          isSilent
            ? html`<${Badge} tone="error">Stale: no report for ${duration(silentMs)}<//>`
            : html`<${Health} ...${report} />`
        }
        <p class="note">${factsOf(report).join(' · ')}</p>
      </header>
      ${!isSilent && report.problems?.map(problem)}
      <dl>${MEASURES.map(figure)}</dl>
    </li>
  `;
}

function Health({ degraded, shedding, search }) {
  const warning = (text) => html`<${Badge} tone="warning">${text}<//>`;
  if (degraded.length > 0) return warning(`Degraded: ${degraded.join(', ')}`);
  if (shedding) return warning(`Overloaded: ${shedding.join(', ')}`);
  if (search?.state === 'building') return warning('Building its search index');
  return html`<${Badge} tone="good">Healthy<//>`;
}

const factsOf = ({ version, uptimeMs, residentBytes, cache }) => [
  version,
  `up ${duration(uptimeMs)}`,
  `${Math.round(residentBytes / 2 ** 20)} MB`,
  `${number(cache.entries)} cached`,
  ...(cache.followsBinlog ? ['follows the binlog'] : []),
];
