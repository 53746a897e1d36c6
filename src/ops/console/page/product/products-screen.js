import { withQuery } from '../client/api.js';
import { useLive } from '../client/live.js';
import { go, linkHere } from '../client/place.js';
import { dateTime, number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { CursorPages, Tabs } from '../ui/paging.js';
import { Button, Form, Heading, Loaded } from '../ui/parts.js';
import { Picture, PictureSwitch } from '../ui/picture.js';
import { Table } from '../ui/table.js';
import { Visibility } from './visibility.js';

const TABS = [
  ['all', 'All'],
  ['unpublished', 'Unpublished'],
  ['unlisted', 'Unlisted'],
];
const FILTERS = { unpublished: { published: false }, unlisted: { listed: false } };

const COLUMNS = [
  {
    title: 'Product',
    cell: ({ id, name, images }) => html`
      <a class="with-picture" href="#product/${id}">
        <${Picture} url=${images[0]?.url} /><span dir="auto">${name}</span>
      </a>
    `,
  },
  { title: 'Status', cell: (product) => html`<${Visibility} product=${product} />` },
  { title: 'Vendor', cell: ({ vendor }) => vendor },
  { title: 'Variants', isNumber: true, cell: ({ variants }) => number(variants.length) },
  { title: 'Changed', cell: ({ updatedAt }) => dateTime(updatedAt) },
];

/** The merchant's list, which also has what the storefront leaves out. */
export function ProductsScreen({ query }) {
  const [q, cursor] = [query.get('q'), query.get('cursor')];
  const parameters = { ...FILTERS[query.get('show')], q, cursor, sort: 'newest', limit: 25 };
  const read = useLive(withQuery('admin/products', parameters), { everyMs: 5000 });
  const list = ({ items, nextCursor }) => html`
    <${Table}
      label="Products"
      columns=${COLUMNS}
      rows=${items}
      keyOf=${({ id }) => id}
      empty="No products found."
    />
    <${CursorPages} nextCursor=${nextCursor} />
  `;
  return html`
    <${Heading} title="Products" note="The newest first">
      <${PictureSwitch} urls=${read.data?.items.map(({ images }) => images[0]?.url) ?? []} />
    <//>
    <${Form} class="toolbar" onSubmit=${(fields) => go(linkHere(fields))}>
      <${Tabs} name="show" label="Status" options=${TABS} />
      <input
        key=${q}
        name="q"
        aria-label="Name or SKU"
        placeholder="Name or SKU"
        defaultValue=${q}
      />
      <${Button} type="submit">Filter<//>
    <//>
    <${Loaded} read=${read} show=${list} />
  `;
}
