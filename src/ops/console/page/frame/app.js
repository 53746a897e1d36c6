import { useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import { place } from '../client/place.js';
import { can, session } from '../client/session.js';
import { SearchBox } from '../shop/search-box.js';
import { html } from '../ui/html.js';
import { Heading } from '../ui/parts.js';
import { ConnectionBadge, ConnectionNotice } from './connection.js';
import { SCREENS } from './screens.js';
import { TokenForm, TokenHelp } from './token-form.js';

const isOpen = ({ scopes }) => !scopes || scopes.some(can);

export function App() {
  const { screen, id, query } = place.use();
  const { name, refusal } = session.use();
  const main = useRef();
  const focusMain = () => main.current.focus({ preventScroll: true });

  // As after a page load, the keyboard and the eye start at the top of what is new.
  const view = [screen, id, query.get('page'), query.get('cursor')].join();
  useOnChange(view, () => {
    // A filter also leads back to the first page, and keeps the focus.
    if (document.activeElement.matches('main :is(input, select)')) return;
    focusMain();
    scrollTo(0, 0);
  });
  // The token's field is gone. Left to itself, the focus could land on a button.
  useOnChange(name, () => name && focusMain());

  return html`
    <header class="masthead">
      <button class="button skip" onClick=${focusMain}>Skip to the content</button>
      <a class="brand" href="#shop">
        <img src="console/icon.svg" alt="" width="28" height="28" />catalog-service
      </a>
      <${SearchBox} />
      <${ConnectionBadge} />
      <${TokenForm} />
      <${Navigation} current=${SCREENS.get(screen)?.under ?? screen} />
    </header>
    <${ConnectionNotice} />
    <main ref=${main} tabindex="-1">
      ${refusal && html`<p class="notice error" role="alert">${refusal}</p>`}
      <${Screen} key=${`${screen}/${id}/${name}`} ...${{ screen, id, query }} />
    </main>
  `;
}

function Navigation({ current }) {
  const tabs = [...SCREENS].filter(([, screen]) => screen.tab && isOpen(screen));
  const link = ([name, { tab }]) =>
    html`<a key=${name} href="#${name}" aria-current=${name === current && 'page'}>${tab}</a>`;
  return html`<nav aria-label="Screens">${tabs.map(link)}<a href="docs">API docs</a></nav>`;
}

function Screen({ screen: name, id, query }) {
  const [error] = useErrorBoundary((cause) => reportError(cause));
  const screen = SCREENS.get(name);
  if (error) return html`<${Heading} title="This screen failed" note=${error.message} />`;
  if (!screen) return html`<${Heading} title="There is no such screen" />`;
  if (isOpen(screen)) return html`<${screen.View} id=${id} query=${query} />`;
  return html`
    <${Heading} title="This needs a token" />
    <div class="card panel">
      <p>Connect above with a token that has the scope ${screen.scopes.join(' or ')}.</p>
      <${TokenHelp} />
    </div>
  `;
}

/** An effect that skips the first render. */
function useOnChange(value, effect) {
  const before = useRef(value);
  useLayoutEffect(() => {
    if (before.current !== value) effect();
    before.current = value;
  }, [value]);
}
