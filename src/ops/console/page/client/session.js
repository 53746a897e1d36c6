import { createStore } from './store.js';

/**
 * `{token, name, scopes}` while connected, and otherwise `{}` or `{refusal}`. The token lives here
 * alone: not in the URL, and not in the browser's storage.
 */
export const session = createStore({});

export function can(scope) {
  const { name, scopes = [] } = session.get();
  // The page needs this scope only for a file of counts, which the settings' token may not send.
  if (scope === 'stock:manage' && name === 'settings:service') return false;
  return scopes.includes('admin') || scopes.includes(scope);
}
