import { useLive } from '../client/live.js';
import { linkHere, linkTo } from '../client/place.js';
import { number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Shortened } from '../ui/shortened.js';

/** A facet has only this many values, those with the largest counts. */
const FACET_VALUES = 100;

export const useCategoryTree = () => useLive('categories');

/** The categories from a root down to this one, or none if it is not in the tree. */
export function pathTo(nodes = [], id) {
  for (const node of nodes) {
    if (node.id === id) return [node];
    const below = pathTo(node.children, id);
    if (below.length > 0) return [node, ...below];
  }
  return [];
}

export function Breadcrumbs({ path }) {
  const crumb = ({ id, name }) =>
    html`<a dir="auto" href=${linkTo('shop', { categoryId: id })}>${name}</a>`;
  return html`
    <nav class="breadcrumbs" aria-label="Breadcrumbs">
      ${[{ name: 'All products' }, ...path].map(crumb)}
    </nav>
  `;
}

/**
 * One level at a time, so that it fits any depth: the way down to the open category, then its
 * children. A category without children is shown among its siblings.
 */
export function Categories({ roots, path, counts, isFiltered }) {
  const current = path.at(-1);
  const above = current?.children.length === 0 ? path.slice(0, -1) : path;
  const level = above.at(-1)?.children ?? roots;
  if (roots.length === 0) return null;

  const countById = new Map(counts?.map(({ value, count }) => [value, number(count)]));
  // A filter hides the categories in which it finds nothing, if the facet can tell which they are.
  const hidesEmpty = isFiltered && counts?.length < FACET_VALUES;
  const offered = level.filter((node) => !hidesEmpty || countById.has(node.id) || node === current);
  const link = ({ id, name }) => html`
    <li key=${id ?? 'all'}>
      <a href=${linkHere({ categoryId: id })} aria-current=${id === current?.id}>
        <span dir="auto">${name}</span><span class="count">${countById.get(id)}</span>
      </a>
    </li>
  `;
  const list = (shown) => html`
    <ul class="level">
      ${shown.map(link)}
    </ul>
  `;
  return html`
    <nav class="categories" aria-label="Categories">
      <ul class="above">
        ${[{ name: 'All categories' }, ...above].map(link)}
      </ul>
      <${Shortened} items=${offered} to=${12} isChosen=${(node) => node === current} show=${list} />
    </nav>
  `;
}
