import { linkHere, linkTo } from '../client/place.js';
import { can } from '../client/session.js';
import { number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Table } from '../ui/table.js';
import { Availability, optionsOf, VariantPrice } from './offer.js';

export function VariantTable({ variants, shown, currency }) {
  const optionNames = new Set(variants.flatMap(({ options }) => Object.keys(options)));
  const choice = (variant) => html`
    <a
      href=${linkHere({ sku: variant.sku, picture: null })}
      aria-current=${variant === shown}
      dir="auto"
      onClick=${() => scrollTo(0, 0)}
    >
      ${optionsOf(variant) || 'Standard'}
    </a>
  `;
  const columns = [
    { title: [...optionNames].join(' / ') || 'Variant', cell: choice },
    { title: 'SKU', cell: ({ sku }) => sku },
    {
      title: 'Price',
      isNumber: true,
      cell: (variant) => html`<${VariantPrice} variant=${variant} currency=${currency} />`,
    },
    { title: 'Stock', cell: (variant) => html`<${Availability} ...${variant} />` },
    can('stock:read') && { title: 'Available', isNumber: true, cell: quantity },
  ];
  return html`
    <${Table}
      label="Variants"
      columns=${columns}
      rows=${variants}
      keyOf=${({ sku }) => sku}
      empty="This product has no variants."
    />
  `;
}

function quantity({ sku, level, inventoryPolicy }) {
  if (!level) return '–';
  const text = inventoryPolicy === 'untracked' ? 'Untracked' : number(level.available);
  return html`<a href=${linkTo('sku', { sku })} title="Locations and ledger">${text}</a>`;
}
