import {
  levelAt,
  type Lines,
  type Model,
  SALE,
  saleUnits,
  type Terms,
  type Unit,
} from './state.js';

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

/** The units that an order gets, or every reason to refuse it. It changes nothing. */
export function take(
  model: Model,
  lines: Lines,
  terms: Terms,
): { units: Unit[]; refusals: string[] } {
  const known = Object.entries(lines).filter(([sku]) => model.items[sku]);
  const tracked = known.filter(([sku]) => model.items[sku]!.policy !== 'untracked');
  const allowed = terms.locations ?? model.locations;
  const free = (sku: string, location: string) =>
    Math.max(0, levelAt(model, sku, location).available);
  /** Neither past what these locations have, nor past the total, which another may have overdrawn. */
  const canSell = (locations: string[]) =>
    tracked.every(([sku, quantity]) => {
      const total = sum(model.locations.map((each) => levelAt(model, sku, each).available));
      const there = sum(locations.map((each) => free(sku, each)));
      return model.items[sku]!.policy === 'continue' || quantity <= Math.min(total, there);
    });

  const alone = allowed.map((location) => [location]);
  const fillsAll = ([location]: string[]) => tracked.every(([sku, n]) => n <= free(sku, location!));
  const from = [...alone.filter(fillsAll), ...(terms.split ? [allowed] : alone)].find(canSell);

  const refusals = saleRefusals(model, lines[SALE.sku] ?? 0, terms);
  if (known.length < Object.keys(lines).length) refusals.push('sku_not_found');
  if (!from) return { units: [], refusals: [...refusals, 'insufficient_stock'] };

  const units = known.flatMap(([sku, quantity]) => {
    const onShelves = from.flatMap((location) => Array(free(sku, location)).fill(location));
    const backorders = Array(Math.max(0, quantity - onShelves.length)).fill(from[0]);
    const isTracked = model.items[sku]!.policy !== 'untracked';
    return [...backorders, ...onShelves]
      .slice(0, quantity)
      .map((location): Unit => ({ sku, location: isTracked ? location : null, state: 'held' }));
  });
  return { units, refusals };
}

function saleRefusals(model: Model, quantity: number, { inSale, customer }: Terms): string[] {
  const { phase, exclusive } = model.sale;
  if (quantity === 0) return [];
  if (!inSale) return exclusive && phase !== 'ended' ? ['sale_only'] : [];
  if (phase !== 'running') return [phase === 'coming' ? 'sale_not_started' : 'sale_ended'];
  const after = (who?: string) => sum(Object.values(saleUnits(model, who))) + quantity;
  return [
    ...(after() > SALE.quota ? ['sale_sold_out'] : []),
    ...(after(customer) > SALE.perCustomer ? ['customer_limit'] : []),
  ];
}
