import { can } from '../client/session.js';
import { period } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Badge, Countdown } from '../ui/parts.js';

/** The admin's view adds the ended sales, and the units of each item. */
export const salesPath = () => (can('catalog:read') ? 'admin/flash-sales' : 'flash-sales');

export function SaleStatus({ sale: { status, startsAt, endsAt } }) {
  if (status === 'ended') return html`<${Badge}>Ended<//>`;
  return status === 'running'
    ? html`<${Badge} tone="good">Ends in <${Countdown} to=${endsAt} /><//>`
    : html`<${Badge} tone="accent">Starts in <${Countdown} to=${startsAt} /><//>`;
}

export const periodOf = ({ startsAt, endsAt }) => period(startsAt, endsAt);

export const totalOf = ({ items }, field) => items.reduce((sum, item) => sum + item[field], 0);
