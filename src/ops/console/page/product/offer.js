import { linkTo } from '../client/place.js';
import { can } from '../client/session.js';
import { number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Badge, Countdown, Price } from '../ui/parts.js';
import { priceNow } from './use-variants.js';

export const optionsOf = ({ options }) => Object.values(options).join(' / ');

/** What one variant costs now, and whether it can be bought. */
export function Offer({ variant, currency }) {
  const saleForm = linkTo('new-sale', { sku: variant.sku });
  return html`
    <section class="card panel offer" aria-label="Price">
      <p class="offer-price">
        <${VariantPrice} variant=${variant} currency=${currency} />
        <${Availability} ...${variant} />
      </p>
      <p class="muted" dir="auto">
        ${[optionsOf(variant), `SKU ${variant.sku}`].filter(Boolean).join(' · ')}
      </p>
      ${variant.sale && html`<${RunningSale} ...${variant} />`}
      ${!variant.sale && can('catalog:write') && html`<a href=${saleForm}>Schedule a sale</a>`}
    </section>
  `;
}

export function VariantPrice({ variant, currency }) {
  const before = variant.sale ? variant.price : variant.compareAtPrice;
  return html`<${Price} amount=${priceNow(variant)} before=${before} currency=${currency} />`;
}

export function Availability({ availability }) {
  if (!availability) return html`<${Badge}>Stock unknown<//>`;
  if (!availability.inStock) return html`<${Badge} tone="error">Sold out<//>`;
  if (availability.left)
    return html`<${Badge} tone="warning">${number(availability.left)} left<//>`;
  return html`<${Badge} tone="good">In stock<//>`;
}

const RunningSale = ({ sale, terms }) => html`
  <p class="notice accent">
    <a href="#sale/${sale.id}" dir="auto">${terms?.name ?? 'The sale'}</a> ends in${' '}
    <${Countdown} to=${sale.endsAt} />. ${terms?.soldOut && ' It has sold out at this price.'}
    ${terms?.perCustomer && ` At most ${number(terms.perCustomer)} for each customer.`}
  </p>
`;
