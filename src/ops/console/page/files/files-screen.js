import { can, session } from '../client/session.js';
import { html } from '../ui/html.js';
import { Heading } from '../ui/parts.js';
import { Exports } from './exports.js';
import { Import } from './import.js';

function importableKinds() {
  // The settings' service token has the scope, but may not send a whole file of counts.
  const countsStock = can('stock:manage') && session.get().name !== 'settings:service';
  return [
    ...(can('catalog:write') ? ['products', 'categories'] : []),
    ...(countsStock ? ['stock'] : []),
  ];
}

export function FilesScreen() {
  const kinds = importableKinds();
  return html`
    <${Heading} title="Files" />
    <div class="stack">
      ${can('catalog:read') && html`<${Exports} />`}
      ${
        kinds.length > 0
          ? html`<${Import} kinds=${kinds} />`
          : html`<p class="muted">This token may not import files.</p>`
      }
    </div>
  `;
}
