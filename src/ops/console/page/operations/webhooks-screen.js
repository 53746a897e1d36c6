import { useLive } from '../client/live.js';
import { dateTime, duration, plural } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Badge, Heading, Loaded } from '../ui/parts.js';
import { Table } from '../ui/table.js';

/** The service counts a webhook's waiting events up to here. */
const MAX_LAG_EVENTS = 10_000;

const COLUMNS = [
  { title: 'Receiver', cell: ({ url }) => receiverOf(url) },
  { title: 'Events', cell: ({ types }) => types?.join(', ') ?? 'All' },
  { title: 'Status', cell: status },
  { title: 'Lag', cell: lagOf },
  { title: 'Last delivery', cell: ({ lastDeliveredAt: at }) => (at ? dateTime(at) : 'None yet') },
  {
    title: 'Last failure',
    cell: ({ lastFailure: last }) => last && `${dateTime(last.at)}: ${last.detail}`,
  },
];

export function WebhooksScreen() {
  // A shop has at most 50, which is one page.
  const read = useLive('admin/webhooks');
  const list = ({ items }) => html`
    <${Table}
      label="Webhooks"
      columns=${COLUMNS}
      rows=${items}
      keyOf=${({ id }) => id}
      empty="There are no webhooks. POST /admin/webhooks adds one."
    />
  `;
  return html`
    <${Heading} title="Webhooks" />
    <${Loaded} read=${read} show=${list} />
  `;
}

/** Without the credentials and the query, which may be secret. */
function receiverOf(url) {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

function status({ status, failedAttempts }) {
  if (status !== 'active') return html`<${Badge} tone="warning">${status}<//>`;
  if (failedAttempts === 0) return html`<${Badge} tone="good">active<//>`;
  return html`<${Badge} tone="error">failing: ${plural(failedAttempts, 'attempt')}<//>`;
}

function lagOf({ lag }) {
  if (!lag) return 'Its next event is gone';
  if (lag.events === 0) return 'Caught up';
  const atLeast = lag.events === MAX_LAG_EVENTS ? 'At least ' : '';
  return `${atLeast}${plural(lag.events, 'event')}, ${duration(lag.seconds * 1000)} behind`;
}
