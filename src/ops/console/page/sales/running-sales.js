import { isOutdated, useLive } from '../client/live.js';
import { plural } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Countdown } from '../ui/parts.js';

/** The storefront's banner. */
export function RunningSales() {
  const read = useLive('flash-sales?status=running&limit=3', { everyMs: 5000 });
  if (!read.data || isOutdated(read)) return null;
  const banner = ({ id, name, items, endsAt }) => html`
    <a key=${id} class="sale-banner" href="#sale/${id}">
      <b dir="auto">${name}</b>
      <span>${plural(items.length, 'item')} on sale · ends in <${Countdown} to=${endsAt} /></span>
    </a>
  `;
  const sales = read.data.items.filter(({ items }) => items.length > 0);
  return sales.length > 0 && html`<div class="sale-banners">${sales.map(banner)}</div>`;
}
