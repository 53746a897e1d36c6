import { withQuery } from '../client/api.js';
import { useLive } from '../client/live.js';
import { optionsOf } from '../product/offer.js';
import { productsPath } from '../product/use-products-of.js';
import { useDebounced } from '../ui/debounced.js';
import { money } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Button, Field } from '../ui/parts.js';

/** One item of a new sale. Its SKU field suggests the variants of the products that match. */
export function SaleLine({ line, label, onChange, onRemove }) {
  const q = useDebounced(line.sku.trim());
  const { data } = useLive(q && withQuery(productsPath(), { q, limit: 10 }), { everyMs: 30_000 });
  const descriptions = new Map(data?.items.flatMap(describeVariants));
  const suggestions = [...descriptions].map(
    ([sku, text]) => html`<option value=${sku}>${text}</option>`,
  );

  const listId = `skus-${line.key}`;
  const bind = (name) => ({
    value: line[name],
    onInput: ({ target }) => onChange({ [name]: target.value }),
  });
  return html`
    <fieldset class="sale-line" aria-label=${label}>
      <${Field} label="SKU">
        <input
          required
          list=${listId}
          autocomplete="off"
          placeholder="Type a name or a SKU"
          ...${bind('sku')}
        />
      <//>
      <${Field} label="Sale price"><input required inputmode="decimal" ...${bind('price')} /><//>
      <${Field} label="Quota"
        ><input type="number" min="1" placeholder="None" ...${bind('quota')}
      /><//>
      <${Field} label="Per customer">
        <input type="number" min="1" placeholder="No limit" ...${bind('perCustomer')} />
      <//>
      ${onRemove && html`<${Button} onClick=${onRemove}>Remove<//>`}
      <p class="note" dir="auto">${descriptions.get(line.sku)}</p>
      <datalist id=${listId}>${suggestions}</datalist>
    </fieldset>
  `;
}

function describeVariants({ name, currency, variants }) {
  return variants.map((variant) => {
    const parts = [name, optionsOf(variant), money(variant.price, currency)];
    return [variant.sku, parts.filter(Boolean).join(' · ')];
  });
}
