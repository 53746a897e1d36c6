// Stock as the documentation describes it: one operation at a time, one unit at a time, no database.
import { levelAt, TTL_SECONDS } from './state.js';
import type { Lines, Model, Order, Terms, Unit } from './state.js';
import { take } from './take.js';

/** `order` is the key that made it. */
type Keyed = { key: string; lines: Lines } & (
  | { kind: 'count' | 'shelf' | 'adjust'; location: string }
  | { kind: 'transfer'; from: string; to: string }
  | { kind: 'deduct' | 'reserve'; terms: Terms }
  | { kind: 'edit'; order: string }
  | FollowUp
);
/** With `only`, each line names that location. */
type FollowUp = {
  kind: 'ship' | 'cancel' | 'return';
  order: string;
  restock?: boolean;
  only?: string;
};
type Step = { kind: 'confirm' | 'release' | 'extend'; order: string; lines?: Lines };
export type Command = Keyed | Step;

/** The codes with which an operation may be refused. None means that it succeeds. */
type Refusals = string[];

export function advance(model: Model, seconds: number) {
  model.now += seconds;
  for (const order of Object.values(model.orders)) {
    if (order.status !== 'held' || order.expiresAt > model.now) continue;
    order.status = 'expired';
    order.units = [];
  }
}

/** The state after a command, and its outcomes: `done`, `replayed`, or any of the refusals. */
export function apply(before: Model, command: Command): { model: Model; outcomes: string[] } {
  const model = structuredClone(before);
  if ('key' in command) {
    const lines = Object.entries(command.lines).sort();
    const request = JSON.stringify({ ...command, lines });
    const earlier = model.keys[command.key];
    if (earlier) {
      return { model, outcomes: [earlier === request ? 'replayed' : 'idempotency_key_reused'] };
    }
    model.keys[command.key] = request;
  }
  const refusals = change(model, command);
  return refusals.length > 0
    ? { model: before, outcomes: refusals }
    : { model, outcomes: ['done'] };
}

function change(model: Model, command: Command): Refusals {
  if (!('key' in command)) return step(model, model.orders[command.order]!, command);
  if ('terms' in command) {
    const { units, refusals } = take(model, command.lines, command.terms);
    const expiresAt = model.now + TTL_SECONDS;
    const order: Order = { ...command.terms, status: 'held', expiresAt, units };
    model.orders[command.key] = order;
    if (command.kind === 'deduct') sell(model, order, units);
    return refusals;
  }
  if (!('order' in command)) {
    return Object.entries(command.lines).flatMap(([sku, n]) => correct(model, command, sku, n));
  }
  const order = model.orders[command.order]!;
  if (command.kind === 'edit') return edit(model, order, command.lines);
  return followUp(model, order, command);
}

function addOnHand(model: Model, sku: string, location: string | null, units: number) {
  const { onHand } = model.items[sku]!;
  if (location !== null) onHand[location] = (onHand[location] ?? 0) + units;
}

function correct(
  model: Model,
  command: Extract<Keyed, { location: string } | { from: string }>,
  sku: string,
  amount: number,
): Refusals {
  if (!model.items[sku]) return ['sku_not_found'];
  const location = 'from' in command ? command.from : command.location;
  const { onHand, available, unshipped } = levelAt(model, sku, location);
  const deltas = {
    count: amount - onHand,
    shelf: amount - unshipped - onHand,
    adjust: amount,
    transfer: -amount,
  };
  const delta = deltas[command.kind];
  const isCount = command.kind === 'count' || command.kind === 'shelf';
  if (!isCount && delta < 0 && available + delta < 0) return ['insufficient_stock'];
  addOnHand(model, sku, location, delta);
  if ('to' in command) addOnHand(model, sku, command.to, amount);
  return [];
}

/** The first units of each SKU, as many as `lines` name or as there are. */
function firstUnits(units: Unit[], lines: Lines): Unit[] {
  return Object.entries(lines).flatMap(([sku, quantity]) =>
    units.filter((unit) => unit.sku === sku).slice(0, quantity),
  );
}

/** What `lines` name beyond those units. */
function beyond(units: Unit[], lines: Lines): Lines {
  const rest = Object.entries(lines).map(([sku, quantity]): [string, number] => [
    sku,
    quantity - units.filter((unit) => unit.sku === sku).length,
  ]);
  return Object.fromEntries(rest.filter(([, quantity]) => quantity > 0));
}

const covers = (units: Unit[], lines: Lines) => Object.keys(beyond(units, lines)).length === 0;

function sell(model: Model, order: Order, units: Unit[]) {
  order.status = 'confirmed';
  order.units = units;
  for (const unit of units) {
    unit.state = 'sold';
    addOnHand(model, unit.sku, unit.location, -1);
  }
}

function step(model: Model, order: Order, { kind, lines }: Step): Refusals {
  const { status, units } = order;
  if (status !== 'held') {
    const named = lines ? firstUnits(units, lines) : units;
    const isSame = named.length === units.length && covers(units, lines ?? {});
    const repeats = status === 'confirmed' ? kind === 'confirm' && isSame : kind === 'release';
    return repeats ? [] : [`reservation_${status}`];
  }
  if (kind === 'extend') order.expiresAt = model.now + TTL_SECONDS;
  if (kind === 'release') Object.assign(order, { status: 'released', units: [] });
  if (kind === 'confirm') {
    if (lines && !covers(units, lines)) return ['exceeds_reservation'];
    sell(model, order, lines ? firstUnits(units, lines) : units);
  }
  return [];
}

/** The units that stay are not judged again. More come first from where the hold has its own. */
function edit(model: Model, order: Order, lines: Lines): Refusals {
  if (order.status !== 'held') return [`reservation_${order.status}`];
  const kept = (order.units = firstUnits(order.units, lines));
  const used = kept.flatMap(({ location }) => location ?? []);
  const others = order.split || used.length === 0 ? (order.locations ?? model.locations) : [];
  const locations = [...new Set([...used, ...others])];
  const { units, refusals } = take(model, beyond(kept, lines), { ...order, locations });
  // A line has one allocation for each location.
  const placeOf = (unit: Unit) => `${unit.sku} ${unit.location}`;
  const places = [...kept, ...units].map(placeOf);
  const rankOf = (unit: Unit) => places.indexOf(placeOf(unit));
  order.units = [...kept, ...units].sort((a, b) => rankOf(a) - rankOf(b));
  return refusals;
}

/** Shipments take a line's first units. Cancellations and returns take its last. */
function followUp(model: Model, order: Order, command: FollowUp & { lines: Lines }): Refusals {
  const { kind, lines, restock, only } = command;
  if (order.status !== 'confirmed') return ['order_not_found'];
  const [from, to] = {
    ship: [order.awaitsShipment && 'sold', 'shipped'] as const,
    cancel: ['sold', 'cancelled'] as const,
    return: [order.awaitsShipment ? 'shipped' : 'sold', 'returned'] as const,
  }[kind];
  const left = order.units.filter(
    ({ state, location }) => state === from && (!only || !location || location === only),
  );
  if (!covers(left, lines)) return ['exceeds_order'];
  for (const unit of firstUnits(kind === 'ship' ? left : left.toReversed(), lines)) {
    unit.state = to;
    if (restock) addOnHand(model, unit.sku, unit.location, 1);
  }
  return [];
}
