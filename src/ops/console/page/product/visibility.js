import { html } from '../ui/html.js';
import { Badge } from '../ui/parts.js';

export function Visibility({ product: { published, listed } }) {
  if (!published) return html`<${Badge} tone="warning">Unpublished<//>`;
  return listed ? html`<${Badge} tone="good">Published<//>` : html`<${Badge}>Unlisted<//>`;
}
