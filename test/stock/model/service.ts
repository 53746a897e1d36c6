import { sendJson } from '../../../scripts/harness/index.js';
import type { Shop } from '../../support/shop.js';
import { stockOf } from '../support.js';
import type { Command } from './model.js';
import { type History, SKUS } from './plans.js';
import { type Lines, SALE, TTL_SECONDS } from './state.js';

const FOLLOW_UPS = { ship: 'shipments', cancel: 'cancellations', return: 'returns' };
const CORRECTIONS = {
  count: ['counts', 'onHand'],
  shelf: ['counts', 'onShelf'],
  adjust: ['adjustments', 'delta'],
} as const;

/** Sends the model's commands over HTTP, with SKUs and keys that start with `prefix`. */
export class Service {
  readonly history: History = { sent: [], holds: [], ended: new Set(), orders: [] };
  private readonly made = new Map<string, { id: number; inSale: boolean }>();

  constructor(
    private readonly shop: Shop,
    private readonly prefix: string,
    private readonly saleId: number,
  ) {}

  /** The outcome, in the model's words. */
  async send(command: Command): Promise<string> {
    const { path, ...request } = this.requestOf(command);
    const { status, headers, text } = await sendJson(this.shop.url, {
      ...{ ...request, path: `/stock/${path}`, token: this.shop.env.ADMIN_TOKEN },
      key: 'key' in command ? this.prefix + command.key : undefined,
    });
    const body = JSON.parse(text);
    if ('key' in command) this.history.sent.push(command);
    if ('order' in command && /confirmed|released|expired/.test(body.code ?? body.status)) {
      this.history.ended.add(command.order);
    }
    if (status >= 400) return body.code;
    if ('key' in command && headers['idempotent-replayed']) return 'replayed';
    this.remember(command, body);
    return 'done';
  }

  /** `{ 'a north': { onHand, … } }`, with a SKU's totals under its name alone. */
  async levels(locations: string[]) {
    const levels: Record<string, object> = {};
    const levelOf = ({ onHand = 0, reserved = 0, available = 0, unshipped = 0 } = {}) => {
      return { onHand, reserved, available, unshipped };
    };
    for (const sku of SKUS) {
      const { body } = await stockOf(this.shop).get(`items/${this.prefix}${sku}`);
      levels[sku] = levelOf(body);
      for (const code of locations) {
        levels[`${sku} ${code}`] = levelOf(body.locations.find((at: any) => at.location === code));
      }
    }
    return levels;
  }

  /** By SKU, `[quantity, shipped, cancelled, returned]`. */
  async order(key: string) {
    const { body } = await stockOf(this.shop).get(`orders/${this.made.get(key)!.id}`);
    const lines = body.items.map(({ sku, quantity, shipped, cancelled, returned }: any) => [
      sku.slice(this.prefix.length),
      [quantity, shipped, cancelled, returned],
    ]);
    return Object.fromEntries(lines);
  }

  private remember(command: Command, { id, items }: { id: number; items: any[] }) {
    const lines = Object.fromEntries(
      items.map(({ sku, quantity }) => [sku.slice(this.prefix.length), quantity]),
    );
    const { holds, orders } = this.history;
    if ('terms' in command) {
      this.made.set(command.key, { id, inSale: command.terms.inSale });
      (command.kind === 'reserve' ? holds : orders).push({ order: command.key, lines });
    }
    if (command.kind === 'edit') holds.push({ order: command.order, lines });
    if (command.kind === 'confirm') orders.push({ order: command.order, lines });
  }

  private itemsOf(lines: Lines, field = 'quantity', inSale = false) {
    return Object.entries(lines).map(([sku, amount]) => ({
      sku: this.prefix + sku,
      [field]: amount,
      ...(inSale && sku === SALE.sku && { flashSaleId: this.saleId }),
    }));
  }

  private requestOf(command: Command): { path: string; body: object; method?: string } {
    const ttl = { ttlSeconds: TTL_SECONDS };
    if ('location' in command) {
      const [path, field] = CORRECTIONS[command.kind];
      const { location } = command;
      const items = this.itemsOf(command.lines, field).map((line) => ({ ...line, location }));
      return { path, body: { items, ...(command.kind === 'adjust' && { reason: 'model' }) } };
    }
    if ('terms' in command) {
      const { inSale, ...terms } = command.terms;
      const body = { ...terms, items: this.itemsOf(command.lines, 'quantity', inSale) };
      if (command.kind === 'deduct') return { path: 'deductions', body };
      return { path: 'reservations', body: { ...body, ...ttl } };
    }
    const items = command.lines && this.itemsOf(command.lines);
    if ('from' in command) {
      return { path: 'transfers', body: { from: command.from, to: command.to, items } };
    }
    const { id, inSale } = this.made.get(command.order)!;
    if (!('key' in command)) {
      const body = command.kind === 'extend' ? ttl : { items };
      return { path: `reservations/${id}/${command.kind}`, body };
    }
    if (command.kind === 'edit') {
      const body = { items: this.itemsOf(command.lines, 'quantity', inSale) };
      return { method: 'PATCH', path: `reservations/${id}`, body };
    }
    const { kind, restock, only: location } = command;
    const body = { items: items!.map((line) => ({ ...line, location })), restock };
    return { path: `orders/${id}/${FOLLOW_UPS[kind]}`, body };
  }
}
