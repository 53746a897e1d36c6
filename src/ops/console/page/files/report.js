import { number, plural } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Badge } from '../ui/parts.js';
import { Shortened } from '../ui/shortened.js';
import { Table } from '../ui/table.js';

const TONES = { create: 'good', update: 'accent', remove: 'error' };

const LINE = { title: 'Line', cell: ({ line }) => line };
const FINDINGS = [LINE, { title: 'Message', cell: ({ message }) => message }];
const CHANGES = [
  LINE,
  { title: 'Action', cell: ({ action }) => html`<${Badge} tone=${TONES[action]}>${action}<//>` },
  { title: 'Item', cell: (row) => [row.item, row.sku, row.location].filter(Boolean).join(' · ') },
  { title: 'Field', cell: ({ field }) => field },
  { title: 'From', cell: ({ from }) => asText(from) },
  { title: 'To', cell: ({ to }) => asText(to) },
];

const asText = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

/** On a phone, the outcome would appear below the screen. */
const reveal = (element) => void element?.scrollIntoView({ block: 'nearest' });

export function summaryOf(report) {
  const counts = ['created', 'updated', 'unchanged', 'removed'].filter((name) => name in report);
  return counts.map((name) => `${number(report[name])} ${name}`).join(', ');
}

export function Report({ title, report, children }) {
  const { warnings, changes = [], changesOmitted = 0 } = report;
  const changed = plural(changes.length + changesOmitted, 'change');
  return html`
    <section class="report" aria-label="Report">
      <header class="card panel row" ref=${reveal}>
        <div role="status">
          <h2>${title}</h2>
          <p>${summaryOf(report)}</p>
        </div>
        ${children}
      </header>
      <${Rows} title=${plural(warnings.length, 'warning')} columns=${FINDINGS} rows=${warnings} />
      <${Rows}
        title=${changesOmitted > 0 ? `The first ${number(changes.length)} of ${changed}` : changed}
        columns=${CHANGES}
        rows=${changes}
      />
    </section>
  `;
}

export function ImportFailure({ error }) {
  if (!error) return null;
  const faults = error.code === 'invalid_file' ? error.errors : [];
  return html`
    <section>
      <p class="notice error" role="alert" ref=${reveal}>${error.message}</p>
      <${Rows} title=${plural(faults.length, 'error')} columns=${FINDINGS} rows=${faults} />
    </section>
  `;
}

function Rows({ title, columns, rows }) {
  if (rows.length === 0) return null;
  const table = (shown) => html`<${Table} label=${title} columns=${columns} rows=${shown} />`;
  return html`
    <h3 class="section">${title}</h3>
    <${Shortened} items=${rows} to=${10} show=${table} />
  `;
}
