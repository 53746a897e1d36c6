import { call, origin } from './api.js';
import { byId, element, note } from './dom.js';
import { showProducts } from './products.js';

/** Marks the button as the current one among those in `scope`. */
function mark(button, scope) {
  for (const other of scope.querySelectorAll('[aria-current]')) other.ariaCurrent = null;
  button.ariaCurrent = 'true';
}

function categoryButton(category, scope, onOpen) {
  const button = element('button', { dir: 'auto' }, category.name);
  button.onclick = () => {
    mark(button, scope);
    onOpen?.();
    showProducts(category);
  };
  return button;
}

/** A root's second level as headings, each with its third level beside it. */
function showBranches(branches) {
  const panel = byId('branches');
  const rows = branches.map((branch) => {
    const leaves = branch.catalog3List.map((leaf) => categoryButton(leaf, panel));
    const heading = element('dt', {}, categoryButton(branch, panel));
    return element('div', {}, heading, element('dd', {}, ...leaves));
  });
  panel.replaceChildren(...rows);
  panel.scrollTop = 0;
}

async function showMenu() {
  // The menu is keyed by root id and has no root names, so a storefront asks for both.
  const [roots, menu] = await Promise.all([call('categories?depth=1'), call('index/catalog.json')]);
  if (roots.body.length === 0) {
    note('menu-note', 'No categories yet. Import some, or start with SEED_DEMO=true.');
    return showProducts({ name: 'Products' });
  }
  const list = byId('roots');
  for (const root of roots.body) {
    const button = categoryButton(root, list, () => showBranches(menu.body[root.id] ?? []));
    list.append(element('li', {}, button));
  }
  note('menu-note', ...origin(menu));
  byId('menu').hidden = false;
  list.querySelector('button').click();
}

showMenu().catch((error) => note('menu-note', error.message, 'error'));
