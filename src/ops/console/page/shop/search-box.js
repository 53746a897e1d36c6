import { useLayoutEffect, useState } from 'preact/hooks';
import { withQuery } from '../client/api.js';
import { useLive } from '../client/live.js';
import { go, linkTo, place } from '../client/place.js';
import { useDebounced } from '../ui/debounced.js';
import { plural } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Form } from '../ui/parts.js';
import { Picture } from '../ui/picture.js';
import { CardPrice } from './product-card.js';

const STEPS = { ArrowDown: 1, ArrowUp: -1 };

/** A combobox: the arrows choose a product, and Enter opens it, or else the whole search. */
export function SearchBox() {
  const { screen, query } = place.use();
  const searched = (screen === 'shop' && query.get('q')) || '';
  const [text, setText] = useState(searched);
  const [isOpen, setOpen] = useState(false);
  const [activeId, setActiveId] = useState();
  useLayoutEffect(() => setText(searched), [searched, screen]);

  const words = useDebounced(text.trim());
  const path = isOpen && words && withQuery('search', { q: words, limit: 6 });
  const found = useLive(path, { everyMs: 10_000 });
  const cards = found.data?.items ?? [];
  const active = cards.find(({ id }) => id === activeId);

  function show(isShown) {
    setOpen(isShown);
    setActiveId(undefined);
  }
  function open(card) {
    show(false);
    go(card ? `#product/${card.id}` : linkTo('shop', { q: text.trim() }));
  }
  function onInput({ target }) {
    setText(target.value);
    show(true);
  }
  function onKeyDown(event) {
    if (event.key === 'Escape') show(false);
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    // The text itself is one of the stops, between the last product and the first.
    const stops = [undefined, ...cards];
    setOpen(true);
    setActiveId(stops.at((stops.indexOf(active) + STEPS[event.key]) % stops.length)?.id);
  }

  return html`
    <${Form} class="search" role="search" onSubmit=${() => open(active)}>
      <input
        role="combobox"
        aria-label="Search products"
        aria-autocomplete="list"
        aria-controls="suggestions"
        aria-expanded=${Boolean(path)}
        aria-activedescendant=${active && `suggestion-${active.id}`}
        placeholder="Search by name, SKU, vendor or tag"
        autocomplete="off"
        enterkeyhint="search"
        maxlength="255"
        value=${text}
        onBlur=${() => show(false)}
        ...${{ onInput, onKeyDown }}
      />
      ${path && html`<${Suggestions} ...${{ found, cards, active, open }} />`}
    <//>
  `;
}

function Suggestions({ found, cards, active, open }) {
  const option = (card) => html`
    <li
      key=${card.id}
      id="suggestion-${card.id}"
      role="option"
      aria-selected=${card === active}
      onClick=${() => open(card)}
    >
      <${Picture} url=${card.image} />
      <span class="name" dir="auto">${card.name}</span>
      <${CardPrice} ...${card} />
    </li>
  `;
  const total = found.data && `${plural(found.data.total, 'product')} found`;
  // A press would take the focus from the field, and so close the list before the click.
  return html`
    <div class="card popup" onMouseDown=${(event) => event.preventDefault()}>
      <ul id="suggestions" role="listbox" aria-label="Suggestions">
        ${cards.map(option)}
      </ul>
      <p class="note" role="status">${found.error?.message ?? total ?? 'Searching…'}</p>
    </div>
  `;
}
