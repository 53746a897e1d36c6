import { call, SOURCES } from './api.js';
import { byId, element, plural } from './dom.js';

const REQUESTS = 200;

/** Empties the cache, rushes the menu, and shows who answered from where. */
export async function sendBurst(token) {
  const [button, result] = [byId('burst'), byId('burst-result')];
  // Not `disabled`, which would take the keyboard's focus away.
  if (button.ariaDisabled) return;
  button.ariaDisabled = 'true';
  try {
    await call('admin/cache/invalidate', { token, body: { all: true } });
    const calls = Array.from({ length: REQUESTS }, () => call('index/catalog.json'));
    const outcomes = await Promise.allSettled(calls);
    const answers = outcomes.flatMap(({ value }) => value ?? []);
    const failure = outcomes.find(({ reason }) => reason)?.reason;
    result.replaceChildren(...report(answers));
    if (failure) result.append(problem(`${REQUESTS - answers.length} failed. ${failure.message}`));
  } catch (error) {
    result.replaceChildren(problem(error.message));
  } finally {
    button.ariaDisabled = null;
  }
}

const problem = (text) => element('p', { className: 'note error' }, text);
const countOf = (answers, source) => answers.filter((answer) => answer.source === source).length;

/** Loads are counted from each answer's own `Cache-Status`, so other traffic cannot add to them. */
function report(answers) {
  const loads = countOf(answers, SOURCES.stored);
  const replicas = [...new Set(answers.map(({ replica }) => replica))].sort();
  const headline = element(
    'p',
    { className: 'headline' },
    `${plural(answers.length, 'answer')} from ${plural(replicas.length, 'replica')} cost `,
    element('b', {}, plural(loads, 'database load')),
  );
  const rows = replicas.map((replica) => {
    const own = answers.filter((answer) => answer.replica === replica);
    const sources = Object.values(SOURCES)
      .filter((source) => countOf(own, source) > 0)
      .map((source) => `${countOf(own, source)} ${source}`);
    // One mark for each answer, coloured by its source.
    const marks = own.map(({ source }) => element('i', { title: source }));
    return element(
      'li',
      {},
      element('b', {}, replica),
      element('span', { className: 'note' }, sources.join(' · ')),
      element('span', { className: 'marks', ariaHidden: 'true' }, ...marks),
    );
  });
  const aside =
    loads === 0 && answers.length > 0 ? ['Another caller reloaded the menu first.'] : [];
  return [headline, ...aside, element('ul', {}, ...rows)];
}
