import { useState } from 'preact/hooks';
import { useAction } from '../client/action.js';
import { call } from '../client/api.js';
import { go } from '../client/place.js';
import { html } from '../ui/html.js';
import { Button, Check, Failure, Field, Form, Heading } from '../ui/parts.js';
import { SaleLine } from './sale-line.js';

let lastKey = 0;
const newLine = (sku) => ({
  key: ++lastKey,
  sku: sku ?? '',
  price: '',
  quota: '',
  perCustomer: '',
});

/** The fields have this computer's local time, and the service wants a time with its zone. */
const toInstant = (local) => new Date(local).toISOString();

function toSale({ name, startsAt, endsAt, exclusive }, lines) {
  return {
    name,
    startsAt: startsAt ? toInstant(startsAt) : 'now',
    endsAt: toInstant(endsAt),
    exclusive: Boolean(exclusive),
    items: lines.map(({ sku, price, quota, perCustomer }) => ({
      sku,
      price: price.trim(),
      quota: quota ? Number(quota) : null,
      perCustomer: perCustomer ? Number(perCustomer) : null,
    })),
  };
}

export function NewSaleScreen({ query }) {
  const [lines, setLines] = useState(() => [newLine(query.get('sku'))]);
  const saving = useAction(async (fields) => {
    const { body } = await call('flash-sales', { method: 'POST', json: toSale(fields, lines) });
    go(`#sale/${body.id}`, { replace: true });
  });
  const editor = (line, index) => html`
    <${SaleLine}
      key=${line.key}
      line=${line}
      label="Item ${index + 1}"
      onChange=${(changes) => setLines((all) => all.with(index, { ...all[index], ...changes }))}
      onRemove=${lines.length > 1 && (() => setLines(lines.toSpliced(index, 1)))}
    />
  `;
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return html`
    <${Heading} title="Schedule a sale" note="Times are in your zone, ${zone}" />
    <${Form} class="card panel sale-form" onSubmit=${saving.run}>
      <div class="fields">
        <${Field} label="Name"><input name="name" required maxlength="255" /><//>
        <${Field} label="Starts (empty for now)"><input name="startsAt" type="datetime-local" /><//>
        <${Field} label="Ends"><input name="endsAt" type="datetime-local" required /><//>
      </div>
      <${Check} name="exclusive">Exclusive: from now to its end, these SKUs sell only through it<//>
      ${lines.map(editor)}
      <${Failure} error=${saving.error} />
      <div class="actions">
        <${Button} onClick=${() => setLines([...lines, newLine()])}>Add an item<//>
        <${Button} type="submit" kind="primary" isBusy=${saving.isBusy}>Schedule<//>
      </div>
    <//>
  `;
}
