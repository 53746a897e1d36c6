import { linkTo } from '../client/place.js';
import { html } from '../ui/html.js';

/** The vendor, attributes, categories and tags. Each is a link to the products that share it. */
export function Facts({ product: { vendor, attributes, tags }, categories }) {
  const chip = (text, filter) =>
    html`<a class="chip" dir="auto" href=${linkTo('shop', filter)}>${text}</a>`;
  const chipsOf = (parameter, values) => values.map((value) => chip(value, { [parameter]: value }));
  const facts = [
    ['Vendor', chipsOf('vendor', vendor ? [vendor] : [])],
    ...Object.entries(attributes).map(([name, values]) => [
      name,
      chipsOf(`attribute.${name}`, values),
    ]),
    ['Categories', categories.map(({ id, name }) => chip(name, { categoryId: id }))],
    ['Tags', chipsOf('tag', tags)],
  ];
  const fact = ([name, chips]) => html`
    <dt dir="auto">${name}</dt>
    <dd class="chips">${chips}</dd>
  `;
  return html`<dl class="facts">${facts.filter(([, chips]) => chips.length > 0).map(fact)}</dl>`;
}
