import { money } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Badge, Price } from '../ui/parts.js';
import { Picture } from '../ui/picture.js';

export const ProductCard = ({ card }) => html`
  <li class="card product-card">
    <${Picture} url=${card.image} />
    <p class="note" dir="auto">${card.vendor}</p>
    <h2 dir="auto"><a href="#product/${card.id}">${card.name}</a></h2>
    <footer>
      <${CardPrice} ...${card} />
      ${!card.inStock && html`<${Badge} tone="error">Sold out<//>`}
    </footer>
  </li>
`;

/** A card's prices include those of sold-out variants, so "from" would promise too much. */
export function CardPrice({ minPrice, maxPrice, compareAtPrice, currency }) {
  if (minPrice === null) return null;
  if (minPrice === maxPrice) {
    return html`<${Price} amount=${minPrice} before=${compareAtPrice} currency=${currency} />`;
  }
  return html`<b class="price">${money(minPrice, currency)} – ${money(maxPrice, currency)}</b>`;
}
