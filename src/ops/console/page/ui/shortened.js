import { useState } from 'preact/hooks';
import { number } from './format.js';
import { html } from './html.js';

/** Gives `show` the first of the items, and all of them once the viewer asks. */
export function Shortened({ items, to: length, show }) {
  const [isWhole, setWhole] = useState(false);
  const toggle = html`
    <button type="button" class="link more" onClick=${() => setWhole(!isWhole)}>
      ${isWhole ? 'Show fewer' : `Show all ${number(items.length)}`}
    </button>
  `;
  return html`${show(isWhole ? items : items.slice(0, length))}${items.length > length && toggle}`;
}
