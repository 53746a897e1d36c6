import { useAction } from '../client/action.js';
import { call } from '../client/api.js';
import { useLive } from '../client/live.js';
import { session } from '../client/session.js';
import { html } from '../ui/html.js';
import { Button, Form } from '../ui/parts.js';

const WRONG_TOKEN = 'The service does not know that token.';

async function connect(fields) {
  const token = fields.token.trim();
  // No token has other characters, and a header could not carry them.
  if (!/^[!-~]+$/.test(token)) return session.set({ refusal: WRONG_TOKEN });
  try {
    const { body } = await call('token', { token });
    session.set({ token, ...body });
  } catch (error) {
    session.set({ refusal: error.status === 401 ? WRONG_TOKEN : error.message });
  }
}

export function TokenForm() {
  const { name, scopes } = session.use();
  const connecting = useAction(connect);
  // A revoked token is noticed on every screen, also one that reads nothing else.
  useLive(name && 'token', { everyMs: 5000 });

  if (name) {
    return html`
      <p class="token">
        <span class="note" title=${scopes.join(', ')}>${name}</span>
        <${Button} onClick=${() => session.set({})}>Disconnect<//>
      </p>
    `;
  }
  return html`
    <${Form} class="token" onSubmit=${connecting.run}>
      <input
        name="token"
        type="password"
        aria-label="Token"
        aria-describedby="token-help"
        placeholder="Token"
        autocomplete="off"
        required
      />
      <${Button} type="submit" isBusy=${connecting.isBusy}>Connect<//>
      <div id="token-help" class="card popup"><${TokenHelp} /></div>
    <//>
  `;
}

export const TokenHelp = () => html`
  <p class="muted">
    The admin token is the setting <code>ADMIN_TOKEN</code> or, without it, in the file
    ${' '}<code>data/admin-token</code>. A named token opens what its scopes allow. This page
    forgets the token when you reload or leave.
  </p>
`;
