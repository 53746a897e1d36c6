import { withQuery } from '../client/api.js';
import { useLive } from '../client/live.js';
import { go, linkHere, linkTo, parametersOf } from '../client/place.js';
import { optionsOf } from '../product/offer.js';
import { useProductsOf } from '../product/use-products-of.js';
import { html } from '../ui/html.js';
import { CursorPages } from '../ui/paging.js';
import { Button, Field, Form, Heading, Loaded, Select } from '../ui/parts.js';
import { Table } from '../ui/table.js';
import { LEVEL_COLUMNS, useLocationNames } from './levels.js';

const COLUMNS = [
  { title: 'SKU', cell: ({ sku }) => html`<a href=${linkTo('sku', { sku })}>${sku}</a>` },
  { title: 'Product', cell: describe },
  ...LEVEL_COLUMNS,
];

/** The place's query is that of `GET /stock/items`. */
export function StockScreen({ query }) {
  const read = useLive(withQuery('stock/items', parametersOf(query)), { everyMs: 3000 });
  const products = useProductsOf(read.data?.items.map(({ sku }) => sku) ?? []);
  const locations = [['', 'All locations'], ...useLocationNames()];
  const [sku, maxAvailable] = [query.get('sku'), query.get('maxAvailable')];
  const list = ({ items, nextCursor }) => html`
    <${Table}
      label="Stock"
      columns=${COLUMNS}
      rows=${items.map((item) => ({ ...item, product: products.get(item.sku) }))}
      keyOf=${({ sku }) => sku}
      empty="No SKUs found."
    />
    <${CursorPages} nextCursor=${nextCursor} />
  `;
  return html`
    <${Heading} title="Stock" note="Open a SKU for its locations and its ledger" />
    <${Form} class="toolbar" onSubmit=${(fields) => go(linkHere(fields))}>
      <${Field} label="Location">
        <${Select}
          options=${locations}
          value=${query.get('location') ?? ''}
          onChange=${({ target }) => go(linkHere({ location: target.value }))}
        />
      <//>
      <${Field} label="Exact SKU"><input key=${sku} name="sku" defaultValue=${sku} /><//>
      <${Field} label="Available at most">
        <input key=${maxAvailable} name="maxAvailable" type="number" defaultValue=${maxAvailable} />
      <//>
      <${Button} type="submit">Filter<//>
    <//>
    <${Loaded} read=${read} show=${list} />
  `;
}

function describe({ sku, product }) {
  if (!product) return null;
  const variant = product.variants.find((each) => each.sku === sku);
  const policy = variant.inventoryPolicy === 'untracked' && 'untracked';
  return [product.name, optionsOf(variant), policy].filter(Boolean).join(' · ');
}
