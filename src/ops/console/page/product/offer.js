import { go, linkHere, linkTo } from '../client/place.js';
import { can } from '../client/session.js';
import { number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Badge, Countdown, Price, Select } from '../ui/parts.js';
import { hasSalePrice, priceNow } from './use-variants.js';

export const optionsOf = ({ options }) => Object.values(options).join(' / ');

/** What one variant costs now, and whether it can be bought. */
export function Offer({ variant, variants, currency }) {
  const saleForm = linkTo('new-sale', { sku: variant.sku });
  return html`
    <section class="card panel offer" aria-label="Price">
      <p class="offer-price">
        <${VariantPrice} variant=${variant} currency=${currency} />
        <${Availability} ...${variant} />
      </p>
      ${variants.length > 1 && html`<${VariantChoice} variants=${variants} value=${variant.sku} />`}
      <p class="muted">SKU <bdi>${variant.sku}</bdi></p>
      ${variant.sale && html`<${RunningSale} ...${variant} />`}
      ${!variant.sale && can('catalog:write') && html`<a href=${saleForm}>Schedule a sale</a>`}
    </section>
  `;
}

function VariantChoice({ variants, value }) {
  const options = variants.map((variant) => {
    const isSoldOut = variant.availability?.inStock === false;
    return [variant.sku, `${optionsOf(variant) || variant.sku}${isSoldOut ? ' (sold out)' : ''}`];
  });
  const onChange = ({ target }) =>
    go(linkHere({ sku: target.value, picture: null }), { replace: true });
  return html`<${Select} aria-label="Variant" ...${{ options, value, onChange }} />`;
}

export function VariantPrice({ variant, currency }) {
  const before = hasSalePrice(variant) ? variant.price : variant.compareAtPrice;
  return html`<${Price} amount=${priceNow(variant)} before=${before} currency=${currency} />`;
}

export function Availability({ availability }) {
  if (!availability) return html`<${Badge}>Stock unknown<//>`;
  if (!availability.inStock) return html`<${Badge} tone="error">Sold out<//>`;
  const { left } = availability;
  if (left) return html`<${Badge} tone="warning">${number(left)} left<//>`;
  return html`<${Badge} tone="good">In stock<//>`;
}

const RunningSale = ({ sale, terms }) => html`
  <p class="notice accent">
    <a href="#sale/${sale.id}" dir="auto">${terms?.name ?? 'The sale'}</a> ends in${' '}
    <${Countdown} to=${sale.endsAt} />. ${terms?.soldOut && ' It has sold out at the sale’s price.'}
    ${terms?.perCustomer && ` At most ${number(terms.perCustomer)} for each customer.`}
  </p>
`;
