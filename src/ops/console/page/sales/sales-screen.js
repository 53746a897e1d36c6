import { withQuery } from '../client/api.js';
import { useLive } from '../client/live.js';
import { can } from '../client/session.js';
import { number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { CursorPages, Tabs } from '../ui/paging.js';
import { Heading, Loaded } from '../ui/parts.js';
import { Table } from '../ui/table.js';
import { periodOf, salesPath, SaleStatus, totalOf } from './sale-parts.js';

const TABS = [
  ['running', 'Running'],
  ['scheduled', 'Scheduled'],
  ['ended', 'Ended'],
];

export function SalesScreen({ query }) {
  const seesAll = can('catalog:read');
  const tabs = seesAll ? TABS : TABS.slice(0, 2);
  const [status] = tabs.find(([value]) => value === query.get('status')) ?? tabs[0];
  const read = useLive(withQuery(salesPath(), { status, cursor: query.get('cursor'), limit: 20 }));

  const columns = [
    { title: 'Sale', cell: ({ id, name }) => html`<a href="#sale/${id}" dir="auto">${name}</a>` },
    { title: 'Status', cell: (sale) => html`<${SaleStatus} sale=${sale} />` },
    { title: 'Time', cell: periodOf },
    { title: 'Items', isNumber: true, cell: ({ items }) => number(items.length) },
    seesAll && { title: 'Sold', isNumber: true, cell: (sale) => number(totalOf(sale, 'sold')) },
  ];
  const list = ({ items, nextCursor }) => html`
    <${Table}
      label="Flash sales"
      columns=${columns}
      rows=${items}
      keyOf=${({ id }) => id}
      empty="There are no ${status} sales."
    />
    <${CursorPages} nextCursor=${nextCursor} />
  `;
  return html`
    <${Heading} title="Flash sales">
      ${can('catalog:write') && html`<a class="button primary" href="#new-sale">Schedule a sale</a>`}
    <//>
    <div class="toolbar"><${Tabs} name="status" label="Status" options=${tabs} /></div>
    <${Loaded} read=${read} show=${list} />
  `;
}
