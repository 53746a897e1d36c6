import { useState } from 'preact/hooks';
import { go, linkHere } from '../client/place.js';
import { number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Button, Check, Form } from '../ui/parts.js';
import { Shortened } from '../ui/shortened.js';

export const FLAGS = { inStock: 'In stock', onSale: 'On sale' };
const TITLES = { vendor: 'Vendor', tag: 'Tag' };

/** Whether a facet, or the parameter of the same name, is one whose values are ticked. */
export const isListFacet = (name) => /^(vendor$|tag$|option\.|attribute\.)/.test(name);
export const facetTitle = (name) => TITLES[name] ?? name.slice(name.indexOf('.') + 1);

/** A link to this place with the value added to the parameter, or taken from it. */
export function toggled(query, name, value) {
  const chosen = query.getAll(name);
  const others = chosen.filter((each) => each !== value);
  return linkHere({ [name]: chosen.includes(value) ? others : [...others, value] });
}

export function Facets({ facets, query }) {
  const flag = ([name, label]) => html`
    <${Check}
      checked=${query.get(name) === 'true'}
      onChange=${() => go(toggled(query, name, 'true'))}
    >
      ${label}
    <//>
  `;
  const lists = Object.entries(facets)
    .filter(([name, values]) => isListFacet(name) && values.length > 0)
    .map(([name, values]) => html`<${ListFacet} key=${name} ...${{ name, values, query }} />`);
  const [min, max] = [query.get('minPrice'), query.get('maxPrice')];
  return html`
    <div class="facet">${Object.entries(FLAGS).map(flag)}</div>
    <${PriceFacet} key=${`${min}-${max}`} min=${min} max=${max} range=${facets.price} />
    ${lists}
  `;
}

function ListFacet({ name, values, query }) {
  const [startsOpen] = useState(name in TITLES || query.has(name));
  const isChosen = ({ value }) => query.has(name, value);
  const option = ({ value, count }) => html`
    <${Check}
      key=${value}
      checked=${isChosen({ value })}
      onChange=${() => go(toggled(query, name, value))}
    >
      <span dir="auto">${value}</span><span class="count">${number(count)}</span>
    <//>
  `;
  return html`
    <details class="facet" open=${startsOpen}>
      <summary dir="auto">${facetTitle(name)}</summary>
      <${Shortened}
        items=${values}
        to=${6}
        isChosen=${isChosen}
        show=${(shown) => shown.map(option)}
      />
    </details>
  `;
}

function PriceFacet({ min, max, range }) {
  const field = (name, label, value, limit) => html`
    <input
      type="number"
      min="0"
      step="any"
      name=${name}
      aria-label=${label}
      defaultValue=${value}
      placeholder=${limit}
    />
  `;
  return html`
    <${Form} class="facet" onSubmit=${(prices) => go(linkHere(prices))}>
      <b>Price</b>
      <div class="price-range">
        ${field('minPrice', 'Lowest price', min, range?.min)}
        ${field('maxPrice', 'Highest price', max, range?.max)}
        <${Button} type="submit">Go<//>
      </div>
    <//>
  `;
}
