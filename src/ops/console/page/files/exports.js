import { useAction } from '../client/action.js';
import { call } from '../client/api.js';
import { html } from '../ui/html.js';
import { Button, Failure } from '../ui/parts.js';

const TIMEOUT_MS = 10 * 60_000;

/** A link could not carry the token. The file is saved once it is whole, so none is cut short. */
async function download(kind) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const { body } = await call(`exports/${kind}`, { read: 'blob', cache: 'no-store', signal });
  const href = URL.createObjectURL(body);
  Object.assign(document.createElement('a'), { href, download: `${kind}.csv` }).click();
  URL.revokeObjectURL(href);
}

export function Exports() {
  const { run, isBusy, error } = useAction(download);
  const button = (kind) =>
    html`<${Button} isBusy=${isBusy} onClick=${() => run(kind)}>Download ${kind}.csv<//>`;
  return html`
    <section class="card panel">
      <h2>Export</h2>
      <p class="muted">Each file is a snapshot of one moment, and imports again without loss.</p>
      <div class="actions">
        ${['products', 'categories', 'stock'].map(button)}
        <p class="note" role="status">${isBusy && 'Downloading…'}</p>
      </div>
      <${Failure} error=${error} />
    </section>
  `;
}
