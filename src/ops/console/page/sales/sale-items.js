import { linkTo } from '../client/place.js';
import { can } from '../client/session.js';
import { optionsOf } from '../product/offer.js';
import { useProductsOf } from '../product/use-products-of.js';
import { number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { currentPage, Pages } from '../ui/paging.js';
import { Badge, Price } from '../ui/parts.js';
import { Picture, PictureSwitch } from '../ui/picture.js';
import { Table } from '../ui/table.js';

const PAGE_SIZE = 50;

const units = (title, field) => ({
  title,
  isNumber: true,
  cell: (item) => (item[field] === null ? '–' : number(item[field])),
});

export function SaleItems({ items }) {
  const shown = items.slice((currentPage() - 1) * PAGE_SIZE, currentPage() * PAGE_SIZE);
  const products = useProductsOf(shown.map(({ sku }) => sku));
  const rows = shown.map((item) => ({ ...item, ...lookUp(products.get(item.sku), item.sku) }));
  const columns = [
    { title: 'Product', cell: productLink },
    { title: 'SKU', cell: ({ sku }) => sku },
    { title: 'Price', isNumber: true, cell: price },
    units('Per customer', 'perCustomer'),
    units('Quota', 'quota'),
    ...(can('catalog:read')
      ? [units('Sold', 'sold'), units('Held', 'held'), units('Remaining', 'remaining')]
      : []),
    { title: 'Status', cell: progress },
  ];
  return html`
    <${PictureSwitch} urls=${rows.map(({ image }) => image)} />
    <${Table}
      label="Items"
      columns=${columns}
      rows=${rows}
      keyOf=${({ sku }) => sku}
      empty="There are no items to show."
    />
    <${Pages} count=${Math.ceil(items.length / PAGE_SIZE)} />
  `;
}

/** What the catalog adds to an item of a sale. */
function lookUp(product, sku) {
  if (!product) return { name: sku };
  const variant = product.variants.find((each) => each.sku === sku);
  return {
    name: [product.name, optionsOf(variant)].filter(Boolean).join(' · '),
    image: variant.image ?? product.images[0]?.url,
    regularPrice: variant.price,
  };
}

function productLink({ sku, productId, name, image }) {
  if (productId === null) return 'No longer in the catalog';
  return html`
    <a class="with-picture" href=${linkTo(`product/${productId}`, { sku })}>
      <${Picture} url=${image} /><span dir="auto">${name}</span>
    </a>
  `;
}

function price({ price, currency, regularPrice }) {
  return html`<${Price} amount=${price} before=${regularPrice} currency=${currency} />`;
}

/** The public learns only whether an item has sold out. */
function progress({ soldOut, quota, sold, held }) {
  if (soldOut) return html`<${Badge} tone="error">Sold out<//>`;
  if (quota === null || sold === undefined) return html`<${Badge} tone="good">In stock<//>`;
  return html`<progress aria-label="Share of the quota taken" max=${quota} value=${sold + held} />`;
}
