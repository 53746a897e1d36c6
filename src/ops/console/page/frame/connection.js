import { isOutdated, liveReads } from '../client/live.js';
import { clockTime } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Badge } from '../ui/parts.js';

/** The worst first. */
const STATES = [
  { state: 'cut off', label: 'Cut off', tone: 'error' },
  { state: 'late', label: 'Waiting', tone: 'warning', why: 'The service is slow to answer.' },
  {
    state: 'stale',
    label: 'Stale',
    tone: 'warning',
    why: 'The service cannot get current data from its database, and gives its last good copy.',
  },
  { state: 'loading', label: 'Loading' },
  { state: 'live', label: 'Live', tone: 'good' },
];

function useConnection() {
  const reads = Object.values(liveReads.use());
  const worst = STATES.find(({ state }) => reads.some((read) => read.state === state));
  return { ...worst, reads: reads.filter(({ state }) => state === worst?.state) };
}

export function ConnectionBadge() {
  const { label, tone } = useConnection();
  return html`<p class="connection">${label && html`<${Badge} tone=${tone}>${label}<//>`}</p>`;
}

/** Always in the page, since a screen reader announces only changes to a region that it knows. */
export function ConnectionNotice() {
  const connection = useConnection();
  const notice =
    isOutdated(connection) && html`<p class="notice ${connection.tone}">${explain(connection)}</p>`;
  return html`<div class="outage" role="status">${notice}</div>`;
}

function explain({ state, why, reads }) {
  const times = state === 'stale' ? [] : reads.flatMap(({ at }) => at ?? []);
  const age =
    times.length > 0 ? `What is greyed out is from ${clockTime(Math.min(...times))}.` : '';
  return `${why ?? reads[0].error.message} ${age} This page keeps trying.`;
}
