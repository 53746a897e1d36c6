import { useState } from 'preact/hooks';
import { withQuery } from '../client/api.js';
import { useLive } from '../client/live.js';
import { go, linkHere, parametersOf } from '../client/place.js';
import { RunningSales } from '../sales/running-sales.js';
import { plural } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Pages } from '../ui/paging.js';
import { Button, Heading, Loaded, Select } from '../ui/parts.js';
import { PictureSwitch } from '../ui/picture.js';
import { Breadcrumbs, Categories, pathTo, useCategoryTree } from './categories.js';
import { ChosenFilters } from './chosen-filters.js';
import { Facets } from './facets.js';
import { ProductCard } from './product-card.js';

const PAGE_SIZE = 24;
/** A search gives its first 10,000 products. */
const MAX_PAGES = Math.floor(10_000 / PAGE_SIZE);
const UNFILTERED = ['categoryId', 'sort', 'page'];

const SORTS = [
  ['relevance', 'Best match'],
  ['newest', 'Newest'],
  ['name', 'Name'],
  ['price', 'Lowest price'],
  ['-price', 'Highest price'],
];

/** The place's query is that of `GET /search`, so one request serves a category and a search alike. */
export function ShopScreen({ query }) {
  const parameters = { ...parametersOf(query), limit: PAGE_SIZE, facets: 'all' };
  const search = useLive(withQuery('search', parameters));
  const tree = useCategoryTree();
  const [showsFilters, setShowsFilters] = useState(false);

  const categoryId = Number(query.get('categoryId'));
  const path = pathTo(tree.data, categoryId);
  const isGone = Boolean(categoryId && tree.data && path.length === 0);
  const facets = search.data?.facets ?? {};
  const note = search.data && `${plural(search.data.total, 'product')} · ${search.origin}`;
  const isFiltered = [...query.keys()].some((name) => !UNFILTERED.includes(name));
  const categories = (roots) =>
    html`<${Categories} counts=${facets.category} ...${{ roots, path, isFiltered }} />`;
  const results = (answer) => html`<${Results} ...${answer} isGone=${isGone} />`;

  return html`
    ${query.size === 0 && html`<${RunningSales} />`}
    <div class="shop">
      <div class="shop-top">
        ${categoryId > 0 && html`<${Breadcrumbs} path=${path.slice(0, -1)} />`}
        <${Heading} title=${isGone ? 'No such category' : titleOf(query, path)} note=${note}>
          <${Button}
            kind="filters-toggle"
            aria-expanded=${showsFilters}
            onClick=${() => setShowsFilters(!showsFilters)}
          >
            Browse and filter
          <//>
          <${Sort} query=${query} />
        <//>
      </div>
      <aside class=${showsFilters ? 'open' : ''} aria-label="Categories and filters">
        <${Loaded} read=${tree} show=${categories} />
        <${Facets} facets=${facets} query=${query} />
      </aside>
      <section aria-label="Products">
        <${ChosenFilters} query=${query} />
        <${Loaded} read=${search} show=${results} />
      </section>
    </div>
  `;
}

function titleOf(query, path) {
  const [words, category] = [query.get('q'), path.at(-1)?.name];
  if (words) return category ? `“${words}” in ${category}` : `“${words}”`;
  return category ?? (query.has('categoryId') ? 'Category' : 'All products');
}

function Sort({ query }) {
  const options = query.get('q') ? SORTS : SORTS.slice(1);
  const value = query.get('sort') ?? options[0][0];
  const onChange = ({ target }) => go(linkHere({ sort: target.value }));
  return html`<${Select} aria-label="Sort by" ...${{ options, value, onChange }} />`;
}

function Results({ items, total, correctedQuery, isGone }) {
  const empty = isGone ? 'This category has been hidden or deleted.' : 'No products found.';
  return html`
    <div class="results-notes">
      ${correctedQuery && html`<p>Showing results for <b>${correctedQuery}</b></p>`}
      <${PictureSwitch} urls=${items.map(({ image }) => image)} />
    </div>
    ${items.length === 0 && html`<p class="empty">${empty}</p>`}
    <ul class="products">
      ${items.map((card) => html`<${ProductCard} key=${card.id} card=${card} />`)}
    </ul>
    <${Pages} count=${Math.min(MAX_PAGES, Math.ceil(total / PAGE_SIZE))} />
  `;
}
