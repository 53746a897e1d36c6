import { html } from '../ui/html.js';
import { facetTitle, FLAGS, isListFacet, toggled } from './facets.js';

function labelOf(name, value) {
  if (isListFacet(name)) return `${facetTitle(name)}: ${value}`;
  if (name === 'q') return `“${value}”`;
  if (name === 'minPrice') return `From ${value}`;
  if (name === 'maxPrice') return `Up to ${value}`;
  if (Object.hasOwn(FLAGS, name)) return value === 'true' ? FLAGS[name] : `${FLAGS[name]}: no`;
}

/** Each filter as a link that removes it. A facet may no longer list a value that was chosen. */
export function ChosenFilters({ query }) {
  const links = [...query].flatMap(([name, value]) => {
    const label = labelOf(name, value);
    if (!label) return [];
    const href = toggled(query, name, value);
    return [html`<a class="chip" href=${href} aria-label="Remove ${label}">${label} ×</a>`];
  });
  return links.length > 0 && html`<p class="chips">${links}</p>`;
}
