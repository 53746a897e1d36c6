import { parsePrice, priceRule } from '../catalog/products/money.js';
import { refusalOf } from '../catalog/variants/variant-plan.js';
import type { CheckedLines, MalformedLine } from '../platform/http/lines.js';
import { Problem } from '../platform/problem.js';
import type { Sale, SaleItem, SaleTerms } from '../stock/index.js';
import type { NewSale, SaleChanges, SaleLine } from './sale.schemas.js';

/** What a request is checked against. */
export interface Facts {
  /** The database's time. */
  now: number;
  /** For each of its SKUs that a product has, that product's currency. */
  currencies: ReadonlyMap<string, string>;
}

export function newTerms(sale: NewSale, facts: Facts): SaleTerms {
  const { name, exclusive = false } = sale;
  const [startsAt, endsAt] = [timeOf(sale.startsAt, facts), timeOf(sale.endsAt, facts)];
  checkWindow(startsAt, endsAt, facts);
  return { name, startsAt, endsAt, exclusive, items: toItems(sale.items, facts) };
}

/** Stock then refuses what may not change after the start, under the locks that orders take. */
export function changedTerms(current: Sale, changes: SaleChanges, facts: Facts): SaleTerms {
  const { name = current.name, exclusive = current.exclusive } = changes;
  const hasStarted = current.startsAt <= facts.now;
  const startsAt = changes.startsAt ? timeOf(changes.startsAt, facts) : current.startsAt;
  let endsAt = changes.endsAt ? timeOf(changes.endsAt, facts) : current.endsAt;
  if (!hasStarted) checkWindow(startsAt, endsAt, facts);
  else if (endsAt !== current.endsAt) endsAt = movedEnd(current, endsAt, facts);

  const items = changes.items
    ? changedItems(current.items, changes.items, hasStarted, facts)
    : current.items;
  return { name, startsAt, endsAt, exclusive, items };
}

function timeOf(time: string, { now }: Facts): number {
  return time === 'now' ? now : Date.parse(time);
}

function checkWindow(startsAt: number, endsAt: number, { now }: Facts): void {
  if (endsAt <= startsAt) throw Problem.invalid('endsAt', 'must be after startsAt');
  if (endsAt > now) return;
  throw Problem.invalid('endsAt', `must be in the future: it is ${new Date(now).toISOString()}`);
}

/** An end in the past becomes now, since the sale has been taking orders until now. */
function movedEnd({ id, startsAt, endsAt }: Sale, wanted: number, { now }: Facts): number {
  if (endsAt <= now) {
    throw new Problem(409, 'sale_ended', `Flash sale ${id} has ended. Create another.`);
  }
  if (wanted <= startsAt) throw Problem.invalid('endsAt', 'must be after startsAt');
  return Math.max(wanted, now);
}

/**
 * A list with prices replaces the items, and one without changes only those that it names.
 * After the start a line keeps what it leaves out, so that no quota is lifted by an oversight.
 */
function changedItems(
  current: SaleItem[],
  lines: CheckedLines<SaleLine>,
  hasStarted: boolean,
  facts: Facts,
): SaleItem[] {
  const replaces = [...lines.valid.values()].some(({ price }) => price !== undefined);
  const stored = new Map(current.map((item) => [item.sku, item]));
  const given = toItems(lines, facts, stored, hasStarted || !replaces);
  if (replaces) return given;
  for (const item of given) stored.set(item.sku, item);
  return [...stored.values()];
}

/** Refuses with every bad line. A SKU that the sale has may stay after it has left the catalog. */
function toItems(
  lines: CheckedLines<SaleLine>,
  { currencies }: Facts,
  stored: ReadonlyMap<string, SaleItem> = new Map(),
  keepsOmitted = false,
): SaleItem[] {
  const items: SaleItem[] = [];
  const malformed = [...lines.malformed];
  const unknown: MalformedLine[] = [];
  for (const [at, line] of lines.valid) {
    const { sku } = line;
    const old = stored.get(sku);
    const kept = keepsOmitted ? old : undefined;
    const { price: text = kept?.price, quota = kept?.quota ?? null } = line;
    const { perCustomer = kept?.perCustomer ?? null } = line;
    // A price that stays is not checked again, although its SKU may have left the catalog.
    const currency = old?.price === text ? old?.currency : undefined;
    const pricedIn = currency ?? currencies.get(sku) ?? old?.currency;
    if (pricedIn === undefined) {
      unknown.push({ sku, path: ['items', at, 'sku'], message: 'is in no product' });
      continue;
    }
    const price = parsePrice(text ?? '', pricedIn);
    if (price) items.push({ sku, price, currency: pricedIn, quota, perCustomer });
    else malformed.push({ sku, path: ['items', at, 'price'], message: priceRule(pricedIn) });
  }
  if (malformed.length + unknown.length > 0) throw refusalOf({ malformed, unknown });
  return items;
}
