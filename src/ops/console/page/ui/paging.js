import { linkHere, place } from '../client/place.js';
import { number } from './format.js';
import { html } from './html.js';

export const currentPage = () => Math.max(1, Math.floor(place.get().query.get('page')) || 1);

/** For a list with numbered pages. */
export function Pages({ count }) {
  const page = currentPage();
  if (count <= 1 && page === 1) return null;
  const link = (to, text) =>
    html`<a class="button" href=${linkHere({ page: to > 1 ? to : null })}>${text}</a>`;
  return html`
    <nav class="pages" aria-label="Pages">
      ${page > 1 && link(Math.min(page - 1, count), 'Previous')}
      <span class="note">Page ${number(page)} of ${number(Math.max(1, count))}</span>
      ${page < count && link(page + 1, 'Next')}
    </nav>
  `;
}

/** For a list with cursors, which lead only forward. The browser's back button is the way back. */
export function CursorPages({ nextCursor }) {
  const isFirst = !place.get().query.has('cursor');
  if (isFirst && !nextCursor) return null;
  return html`
    <nav class="pages" aria-label="Pages">
      ${!isFirst && html`<a class="button" href=${linkHere({})}>First page</a>`}
      ${nextCursor && html`<a class="button" href=${linkHere({ cursor: nextCursor })}>Next</a>`}
    </nav>
  `;
}

/** Links that set one parameter. `options` are pairs of a value and its label; the first is the default. */
export function Tabs({ name, label, options }) {
  const current = place.get().query.get(name) ?? options[0][0];
  const tab = ([value, text]) =>
    html`<a href=${linkHere({ [name]: value })} aria-current=${value === current}>${text}</a>`;
  return html`<nav class="tabs" aria-label=${label}>${options.map(tab)}</nav>`;
}
