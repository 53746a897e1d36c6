import { useState } from 'preact/hooks';
import { number } from './format.js';
import { html } from './html.js';

/** Gives `show` the first of the items and the chosen ones, or all of them once the viewer asks. */
export function Shortened({ items, to: length, isChosen, show }) {
  const [isWhole, setWhole] = useState(false);
  const few = items.filter((item, index) => index < length || isChosen?.(item));
  const toggle = html`
    <button type="button" class="link more" onClick=${() => setWhole(!isWhole)}>
      ${isWhole ? 'Show fewer' : `Show all ${number(items.length)}`}
    </button>
  `;
  return html`${show(isWhole ? items : few)}${items.length > few.length && toggle}`;
}
