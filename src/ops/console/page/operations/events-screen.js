import { useLive } from '../client/live.js';
import { linkTo } from '../client/place.js';
import { dateTime, number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Heading, Loaded } from '../ui/parts.js';
import { Table } from '../ui/table.js';

const SHOWN = 50;

const COLUMNS = [
  { title: 'Event', cell: ({ type }) => html`<code>${type}</code>` },
  { title: 'About', cell: subjectOf },
  { title: 'By', cell: ({ actor }) => actor },
  { title: 'Time', cell: ({ createdAt }) => dateTime(createdAt, 'medium') },
  { title: 'Id', isNumber: true, cell: ({ id }) => id },
];

/** It reads the end of the feed each time. A reader that must miss nothing follows a cursor instead. */
export function EventsScreen() {
  const read = useLive(`events?last=${SHOWN}`, { everyMs: 1000 });
  const list = ({ items }) => html`
    <${Table}
      label="Events"
      columns=${COLUMNS}
      rows=${items.toReversed()}
      keyOf=${({ id }) => id}
      empty="Nothing has changed yet."
    />
  `;
  return html`
    <${Heading} title="Events" note="The latest ${SHOWN}, the newest first" />
    <${Loaded} read=${read} show=${list} />
  `;
}

function subjectOf({ type, data }) {
  const { id, slug, sku, changed, available } = data;
  const link = (href, text, detail) =>
    html`<span
      ><a href=${href}>${text}</a><span class="muted">${detail && ` · ${detail}`}</span></span
    >`;
  switch (type.split('.')[0]) {
    case 'product':
      return link(`#product/${id}`, slug, changed?.join(', '));
    case 'category':
      return link(linkTo('shop', { categoryId: id }), `Category ${id}`);
    case 'stock':
      return link(linkTo('sku', { sku }), sku, `${number(available)} available`);
    case 'flash_sale':
      return link(`#sale/${id}`, `Sale ${id}`, sku);
    default:
      return JSON.stringify(data);
  }
}
