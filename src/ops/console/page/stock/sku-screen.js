import { withQuery } from '../client/api.js';
import { useLive } from '../client/live.js';
import { linkTo } from '../client/place.js';
import { useProductsOf } from '../product/use-products-of.js';
import { dateTime, number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { CursorPages } from '../ui/paging.js';
import { Heading, Loaded } from '../ui/parts.js';
import { Table } from '../ui/table.js';
import { LEVEL_COLUMNS, useLocationNames } from './levels.js';

export function SkuScreen({ query }) {
  const sku = query.get('sku');
  if (!sku) return html`<${Heading} title="No such SKU" note="Open one from the Stock screen." />`;
  return html`<${Sku} sku=${sku} cursor=${query.get('cursor')} />`;
}

function Sku({ sku, cursor }) {
  const item = useLive(`stock/items/${encodeURIComponent(sku)}`);
  const ledger = useLive(withQuery('stock/movements', { sku, cursor, sort: 'newest' }));
  const product = useProductsOf([sku]).get(sku);
  const names = useLocationNames();
  const place = { title: 'Location', cell: ({ location }) => names.get(location) ?? location };

  const levels = ({ locations, ...totals }) => {
    const total = locations.length === 1 ? [] : [{ ...totals, location: 'In total' }];
    const columns = [place, ...LEVEL_COLUMNS];
    return html`<${Table} label="Locations" columns=${columns} rows=${[...locations, ...total]} />`;
  };
  const movements = ({ items, nextCursor }) => html`
    <${Table}
      label="Ledger"
      columns=${ledgerColumns(place)}
      rows=${items}
      keyOf=${({ id }) => id}
      empty="No units have moved yet."
    />
    <${CursorPages} nextCursor=${nextCursor} />
  `;
  const productLink =
    product && html`<a href=${linkTo(`product/${product.id}`, { sku })}>${product.name}</a>`;
  return html`
    <${Heading} title=${sku} note=${productLink} />
    <${Loaded} read=${item} show=${levels} />
    <h2 class="section">Ledger</h2>
    <${Loaded} read=${ledger} show=${movements} />
  `;
}

const ledgerColumns = (place) => [
  { title: 'Time', cell: ({ createdAt }) => dateTime(createdAt, 'medium') },
  { title: 'Type', cell: ({ type }) => type },
  place,
  change('On hand', 'onHandDelta'),
  change('Reserved', 'reservedDelta'),
  change('Unshipped', 'unshippedDelta'),
  { title: 'Reference', cell: (row) => [row.reference, row.reason].filter(Boolean).join(' · ') },
  { title: 'By', cell: ({ actor }) => actor },
];

function change(title, field) {
  const signed = (delta) => (delta > 0 ? `+${number(delta)}` : number(delta));
  return { title, isNumber: true, cell: (row) => (row[field] === 0 ? null : signed(row[field])) };
}
