import { useAction } from '../client/action.js';
import { call, SOURCES } from '../client/api.js';
import { ConfirmButton } from '../ui/confirm.js';
import { plural } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Failure } from '../ui/parts.js';

const REQUESTS = 200;

async function sendBurst() {
  await call('admin/cache/invalidate', { method: 'POST', json: { all: true } });
  const askForMenu = () => call('index/catalog.json', { cache: 'no-store' });
  const outcomes = await Promise.allSettled(Array.from({ length: REQUESTS }, askForMenu));
  return {
    answers: outcomes.flatMap(({ value }) => value ?? []),
    failures: outcomes.flatMap(({ reason }) => reason ?? []),
  };
}

/** Empties the cache, rushes the menu, and shows who answered from where. */
export function Burst() {
  const { run, isBusy, result, error } = useAction(sendBurst);
  return html`
    <section class="card panel burst">
      <div class="row">
        <div>
          <h2>A rush on a cold cache</h2>
          <p class="muted">Empties the cache, then asks for the menu ${REQUESTS} times.</p>
        </div>
        <${ConfirmButton}
          label="Send a burst"
          question="Empty the cache on every replica?"
          answer="Empty the cache"
          isBusy=${isBusy}
          onConfirm=${run}
        >
          Everything is loaded from the database again on its next read. On a busy shop, that is a
          lot of work at once.
        <//>
      </div>
      <div role="status">${result && html`<${Outcome} ...${result} />`}</div>
      <${Failure} error=${error} />
    </section>
  `;
}

const countOf = (answers, source) => answers.filter((answer) => answer.source === source).length;

/** Loads are counted from each answer's own `Cache-Status`, so other traffic cannot add to them. */
function Outcome({ answers, failures }) {
  const loads = countOf(answers, SOURCES.stored);
  const byReplica = [...Map.groupBy(answers, ({ replica }) => replica)].sort();
  const total = `${plural(answers.length, 'answer')} from ${plural(byReplica.length, 'replica')}`;
  return html`
    <p class="headline">${total} cost <b>${plural(loads, 'database load')}</b></p>
    ${loads === 0 && answers.length > 0 && html`<p>Another caller reloaded the menu first.</p>`}
    <ul>
      ${byReplica.map(replicaRow)}
    </ul>
    ${failures.length > 0 && html`<p class="error">${failures.length} failed. ${failures[0].message}</p>`}
  `;
}

function replicaRow([replica, answers]) {
  const sources = Object.values(SOURCES)
    .filter((source) => countOf(answers, source) > 0)
    .map((source) => `${countOf(answers, source)} ${source}`);
  // One mark for each answer, coloured by its source.
  const marks = answers.map(({ source }) => html`<i title=${source} />`);
  return html`
    <li>
      <b>${replica}</b>
      <span class="note">${sources.join(' · ')}</span>
      <span class="marks" aria-hidden="true">${marks}</span>
    </li>
  `;
}
