import { html } from './html.js';

/**
 * A column is `{title, cell, isNumber?}`, or false to leave it out. On a phone each row becomes a
 * block, and `data-title` labels its cells.
 */
export function Table({ label, columns: given, rows, keyOf, empty }) {
  if (rows.length === 0) return html`<p class="empty">${empty}</p>`;
  const columns = given.filter(Boolean);
  const classOf = ({ isNumber }) => (isNumber ? 'number' : undefined);
  const heading = (column) => html`<th scope="col" class=${classOf(column)}>${column.title}</th>`;
  const cellOf = (row) => (column) =>
    html`<td class=${classOf(column)} data-title=${column.title}>${column.cell(row)}</td>`;
  const line = (row, index) => html`
    <tr key=${keyOf?.(row) ?? index}>
      ${columns.map(cellOf(row))}
    </tr>
  `;
  return html`
    <div class="card table">
      <table aria-label=${label}>
        <thead>
          <tr>
            ${columns.map(heading)}
          </tr>
        </thead>
        <tbody>
          ${rows.map(line)}
        </tbody>
      </table>
    </div>
  `;
}
