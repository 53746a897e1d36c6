import { call } from './api.js';
import { sendBurst } from './burst.js';
import { byId, note, plural } from './dom.js';
import { showReplicas } from './replicas.js';

const POLL_MS = 1000;
const WRONG_TOKEN = 'That is not the admin token.';

/** The token lives here alone: not in the URL, and not in the browser's storage. */
let session;

function showConnected(connected) {
  if (byId('connect').hidden === connected) return;
  byId('connect').hidden = connected;
  byId('connected').hidden = byId('disconnect').hidden = !connected;
  byId('token').value = '';
  byId(connected ? 'burst' : 'token').focus();
}

function disconnect(reason = '') {
  session = undefined;
  showConnected(false);
  showReplicas([]);
  byId('burst-result').replaceChildren();
  note('cluster-note', reason, 'error');
}

function showStatus({ redis, replicas }) {
  showConnected(true);
  showReplicas(replicas);
  if (redis === 'up')
    note('cluster-note', `${plural(replicas.length, 'live replica')} · last 60 s`);
  else if (redis === 'none') note('cluster-note', 'One replica, without Redis · last 60 s');
  else note('cluster-note', 'Redis is down: only the replica that answers is shown', 'warning');
}

async function poll(own) {
  const { body, error } = await call('admin/status', own).catch((error) => ({ error }));
  if (session !== own) return;
  if ([401, 403].includes(error?.status)) return disconnect(WRONG_TOKEN);
  if (error) note('cluster-note', error.message, 'error');
  else showStatus(body);
  setTimeout(() => session === own && poll(own), POLL_MS);
}

byId('connect').onsubmit = (event) => {
  event.preventDefault();
  const token = byId('token').value.trim();
  // No token has other characters, and a header could not carry them.
  if (/^[!-~]+$/.test(token)) poll((session = { token }));
  else disconnect(WRONG_TOKEN);
};
byId('disconnect').onclick = () => disconnect();
byId('burst').onclick = () => sendBurst(session.token);
