import { withQuery } from './api.js';
import { createStore } from './store.js';

/** The viewer's place is all in the URL's fragment: `#screen/id?query`. */
function readPlace() {
  const [, screen, id, search] = /^#?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash);
  return { screen: screen || 'shop', id, query: new URLSearchParams(search) };
}

export const place = createStore(readPlace());
addEventListener('hashchange', () => place.set(readPlace()));

export const linkTo = (path, parameters = {}) => `#${withQuery(path, parameters)}`;

/** The query as `withQuery` and `linkTo` take it. */
export function parametersOf(query) {
  return Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
}

/** A link to this place with some parameters changed. Unless told, it leads to the first page. */
export function linkHere(changes) {
  const { screen, id, query } = place.get();
  const parameters = { ...parametersOf(query), page: null, cursor: null, ...changes };
  return linkTo(id ? `${screen}/${id}` : screen, parameters);
}

/** `replace` leaves no step for the back button. */
export function go(link, { replace = false } = {}) {
  if (replace) location.replace(link);
  else location.assign(link);
  // The event comes later, and a render before it would undo the control that was just changed.
  place.set(readPlace());
}
