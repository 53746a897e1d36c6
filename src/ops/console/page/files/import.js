import { useState } from 'preact/hooks';
import { useAction } from '../client/action.js';
import { call, withQuery } from '../client/api.js';
import { ConfirmButton } from '../ui/confirm.js';
import { html } from '../ui/html.js';
import { Button, Check, Field, Form, Select } from '../ui/parts.js';
import { ImportFailure, Report, summaryOf } from './report.js';

const TIMEOUT_MS = 10 * 60_000;

const KINDS = {
  products: {
    label: 'Products',
    about: 'An export from here, from Shopify or from WooCommerce, or a price list.',
    option: ['roundPrices', 'Round prices that have more decimals than their currency'],
  },
  categories: {
    label: 'Categories',
    about: 'A CSV with id, name and parent_id, or one path such as “A > B” on each line.',
    option: ['replace', 'Remove the categories that the file lacks'],
  },
  stock: {
    label: 'Stock counts',
    about: 'A CSV with sku, quantity and perhaps location, or Shopify’s inventory export.',
  },
};

const ENCODINGS = ['UTF-8', 'windows-1252', 'GBK', 'Big5', 'Shift_JIS', 'EUC-KR', 'UTF-16LE'];

async function send({ kind, options, file }, dryRun) {
  const path = withQuery(`imports/${kind}`, { ...options, dryRun });
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  return (await call(path, { method: 'POST', file, signal })).body;
}

/** A file is always checked with a dry run first. What is then applied is the same upload. */
export function Import({ kinds }) {
  const [kind, setKind] = useState(kinds[0]);
  const [edits, setEdits] = useState(0);
  const { about, option } = KINDS[kind];

  const checking = useAction(async ({ file, encoding, ...options }) => {
    // A copy, in case the file is saved again before it is applied.
    const copy = new Blob([await file.arrayBuffer()], { type: `text/csv; charset=${encoding}` });
    const upload = { kind, options, file: copy };
    return { upload, edits, report: await send(upload, true) };
  });
  // A report says nothing about another file, or other options.
  const dryRun = checking.result?.edits === edits && checking.result;

  return html`
    <${Form} class="card panel" onSubmit=${checking.run} onChange=${() => setEdits(edits + 1)}>
      <h2>Import</h2>
      <p class="muted">${about}</p>
      <div class="fields">
        <${Field} label="The file holds">
          <${Select}
            options=${kinds.map((name) => [name, KINDS[name].label])}
            value=${kind}
            onChange=${({ target }) => setKind(target.value)}
          />
        <//>
        <${Field} label="File"><input name="file" type="file" required /><//>
        <${Field} label="Encoding">
          <${Select} name="encoding" options=${ENCODINGS.map((name) => [name, name])} />
        <//>
      </div>
      ${option && html`<${Check} key=${kind} name=${option[0]} value="true">${option[1]}<//>`}
      <div class="actions">
        <${Button} type="submit" kind="primary" isBusy=${checking.isBusy}>Check the file<//>
        <p class="note" role="status">
          ${checking.isBusy ? 'Checking…' : 'This changes nothing yet.'}
        </p>
      </div>
    <//>
    <${ImportFailure} error=${checking.error} />
    ${dryRun && html`<${DryRun} ...${dryRun} />`}
  `;
}

function DryRun({ upload, report }) {
  const { run, isBusy, result, error } = useAction(() => send(upload, false));
  if (result) return html`<${Report} title="Imported" report=${result} />`;
  const unsure = 'The import may still have been applied. Check the file again to find out.';
  return html`
    <${ImportFailure} error=${error} />
    ${error?.isOutage && html`<p class="notice warning">${unsure}</p>`}
    <${Report} title=${isBusy ? 'Importing…' : 'Dry run'} report=${report}>
      <${ConfirmButton}
        label="Apply"
        kind="primary"
        question="Apply this file?"
        answer="Import the file"
        isBusy=${isBusy}
        onConfirm=${run}
      >
        The dry run found: ${summaryOf(report)}. Shoppers see the changes at once, and what was
        cached of them is loaded again.
      <//>
    <//>
  `;
}
