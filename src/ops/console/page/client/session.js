import { createStore } from './store.js';

/**
 * `{token, name, scopes}` while connected, and otherwise `{}` or `{refusal}`. The token lives here
 * alone: not in the URL, and not in the browser's storage.
 */
export const session = createStore({});

export function can(scope) {
  const { scopes = [] } = session.get();
  return scopes.includes('admin') || scopes.includes(scope);
}
