import { useAction } from '../client/action.js';
import { call } from '../client/api.js';
import { useLive } from '../client/live.js';
import { go } from '../client/place.js';
import { can } from '../client/session.js';
import { ConfirmButton } from '../ui/confirm.js';
import { number } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Failure, Heading, Loaded } from '../ui/parts.js';
import { SaleItems } from './sale-items.js';
import { periodOf, salesPath, SaleStatus, totalOf } from './sale-parts.js';

export function SaleScreen({ id }) {
  const read = useLive(`${salesPath()}/${Number(id)}`, { everyMs: 1000 });
  if (read.error?.code === 'flash_sale_not_found') {
    return html`<${Heading} title="No such sale" note="It may have ended, or been deleted." />`;
  }
  const show = (sale) => html`<${Sale} sale=${sale} refresh=${read.refresh} />`;
  return html`<${Loaded} read=${read} show=${show} />`;
}

function Sale({ sale, refresh }) {
  const path = `flash-sales/${sale.id}`;
  const ending = useAction(async () => {
    await call(path, { method: 'PATCH', json: { endsAt: 'now' } });
    refresh();
  });
  const deleting = useAction(async () => {
    await call(path, { method: 'DELETE' });
    go('#sales?status=scheduled', { replace: true });
  });
  const controls = {
    running: html`
      <${ConfirmButton}
        label="End now"
        question="End this sale now?"
        answer="End the sale"
        isBusy=${ending.isBusy}
        onConfirm=${ending.run}
      >
        The regular prices return at once, and it cannot be opened again. Holds keep their price.
      <//>
    `,
    scheduled: html`
      <${ConfirmButton}
        label="Delete"
        question="Delete this sale?"
        answer="Delete the sale"
        isBusy=${deleting.isBusy}
        onConfirm=${deleting.run}
      >
        It has not started, so nothing has been sold through it.
      <//>
    `,
  };
  const figure = (title, field) => html`
    <div class="card">
      <dt>${title}</dt>
      <dd>${number(totalOf(sale, field))}</dd>
    </div>
  `;
  const figures = () => html`
    <dl class="figures">
      ${figure('Units sold', 'sold')}${figure('Units held', 'held')}
      ${figure('Items sold out', 'soldOut')}
    </dl>
  `;
  return html`
    <${Heading} title=${sale.name} note="${periodOf(sale)}${sale.exclusive ? ' · exclusive' : ''}">
      <${SaleStatus} sale=${sale} />
      ${can('catalog:write') && controls[sale.status]}
    <//>
    <${Failure} error=${ending.error ?? deleting.error} />
    ${can('catalog:read') && figures()}
    <${SaleItems} items=${sale.items} />
  `;
}
