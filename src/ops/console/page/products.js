import { call, origin } from './api.js';
import { byId, element, note } from './dom.js';

const PAGE_SIZE = 12;
const VARIANTS_SHOWN = 6;
/** So many fit in a URL however long they are. */
const SKUS_PER_CALL = 20;

let latestRequest;

/** Shows the first page of a category's products, or with a cursor adds the next. */
export async function showProducts(category, cursor) {
  const request = (latestRequest = Symbol());
  const [list, more] = [byId('products'), byId('more')];
  const query = new URLSearchParams({ limit: PAGE_SIZE });
  if (category.id) query.set('categoryId', category.id);
  if (cursor) query.set('cursor', cursor);
  else more.hidden = true;

  const page = await loadPage(query).catch((error) => ({ error }));
  // A slow answer must not replace that to a later click.
  if (request !== latestRequest) return;
  byId('products-title').textContent = category.name;
  if (!cursor) list.replaceChildren();
  if (page.error) return note('products-note', page.error.message, 'error');

  const { items, nextCursor } = page.body;
  list.append(...items.map((product) => productCard(product, page.inStock)));
  if (list.children.length === 0) list.append(element('li', { className: 'empty' }, 'No products'));
  note('products-note', ...origin(page));
  more.hidden = !nextCursor;
  more.onclick = () => showProducts(category, nextCursor);
}

/** Availability is never served stale, so during an outage the products come without it. */
async function loadPage(query) {
  const page = await call(`products?${query}`);
  const skus = page.body.items.flatMap(({ variants }) => variants.map(({ sku }) => ['sku', sku]));
  const calls = [];
  while (skus.length > 0) {
    calls.push(call(`availability?${new URLSearchParams(skus.splice(0, SKUS_PER_CALL))}`));
  }
  const answers = await Promise.all(calls).catch(() => []);
  return { ...page, inStock: new Map(answers.flatMap(({ body }) => Object.entries(body))) };
}

function productCard(product, inStock) {
  const { name, vendor, description, variants } = product;
  return element(
    'li',
    { className: 'card product' },
    vendor && element('p', { className: 'vendor', dir: 'auto' }, vendor),
    element('h4', { dir: 'auto' }, name),
    description && element('p', { className: 'description', dir: 'auto' }, wordsOf(description)),
    variants.length > 1 && variantChips(variants, inStock),
    element('footer', {}, element('b', {}, priceOf(product)), stockBadge(variants, inStock)),
  );
}

/** A description is the merchant's HTML. A parsed document runs and loads nothing. */
function wordsOf(html) {
  const { body } = new DOMParser().parseFromString(html, 'text/html');
  for (const node of body.querySelectorAll('script, style')) node.remove();
  for (const node of body.querySelectorAll('p, li, br, div, td, h1, h2, h3, h4')) node.after(' ');
  return body.textContent.trim();
}

function priceOf({ variants, currency }) {
  const prices = variants.map(({ price }) => price).sort((a, b) => a - b);
  const lowest = new Intl.NumberFormat(undefined, { style: 'currency', currency }).format(
    prices[0],
  );
  return prices[0] === prices.at(-1) ? lowest : `from ${lowest}`;
}

function variantChips(variants, inStock) {
  const chips = variants.slice(0, VARIANTS_SHOWN).map(({ sku, options }) => {
    const soldOut = inStock.get(sku) === false;
    const title = soldOut ? `${sku}: sold out` : sku;
    return element(soldOut ? 's' : 'span', { title }, Object.values(options).join(' / ') || sku);
  });
  const rest = variants.length - chips.length;
  return element('p', { className: 'variants' }, ...chips, rest > 0 && `+${rest}`);
}

function stockBadge(variants, inStock) {
  const badge = (text, tone) => element('span', { className: `badge ${tone}` }, text);
  if (inStock.size === 0) return badge('Stock unknown', 'warning');
  const selling = variants.filter(({ sku }) => inStock.get(sku)).length;
  if (selling === 0) return badge('Sold out', 'error');
  if (selling === variants.length) return badge('In stock', 'good');
  return badge(`${selling} of ${variants.length} in stock`, 'good');
}
