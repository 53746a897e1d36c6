import { can } from '../client/session.js';
import { html } from '../ui/html.js';
import { Heading } from '../ui/parts.js';
import { Exports } from './exports.js';
import { Import } from './import.js';

const IMPORT_SCOPES = {
  products: 'catalog:write',
  categories: 'catalog:write',
  stock: 'stock:manage',
};

export function FilesScreen() {
  const kinds = Object.keys(IMPORT_SCOPES).filter((kind) => can(IMPORT_SCOPES[kind]));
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
