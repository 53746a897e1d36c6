/** Stock as the documentation describes it: one operation at a time, and no database. */
export interface Model {
  now: number;
  items: Record<string, { policy: string; onHand: number }>;
  /** By key: the request that used it. */
  keys: Record<string, string>;
  /** By the key that made them. `held` leaves out untracked lines. */
  reservations: Record<string, { status: string; held: Lines; expiresAt: number }>;
}

type Lines = Record<string, number>;

export type Command =
  | { kind: 'count' | 'adjust' | 'deduct' | 'reserve'; key: string; lines: Lines }
  | { kind: 'confirm' | 'release' | 'extend'; key: string };

export const TTL_SECONDS = 10;

/** `[onHand, reserved]` */
export function levelIn(model: Model, sku: string): [number, number] {
  const holds = Object.values(model.reservations).filter(({ status }) => status === 'held');
  return [model.items[sku]!.onHand, holds.reduce((sum, { held }) => sum + (held[sku] ?? 0), 0)];
}

export function advance(model: Model, seconds: number) {
  model.now += seconds;
  for (const reservation of Object.values(model.reservations)) {
    if (reservation.status === 'held' && reservation.expiresAt <= model.now) {
      reservation.status = 'expired';
    }
  }
}

/** Returns the problem's code, or else `created`, `replayed` or the reservation's status. */
export function apply(model: Model, command: Command): string {
  if (!('lines' in command)) return step(model, command.kind, command.key);
  const { kind, key } = command;
  const lines = Object.entries(command.lines);
  const request = JSON.stringify([kind, lines.toSorted()]);
  if (model.keys[key]) return model.keys[key] === request ? 'replayed' : 'idempotency_key_reused';
  if (lines.some(([sku]) => !model.items[sku])) return 'sku_not_found';

  const isShort = ([sku, amount]: [string, number]) => {
    const [onHand, reserved] = levelIn(model, sku);
    if (kind === 'adjust') return amount < 0 && onHand - reserved + amount < 0;
    return kind !== 'count' && model.items[sku]!.policy === 'deny' && amount > onHand - reserved;
  };
  if (lines.some(isShort)) return 'insufficient_stock';

  model.keys[key] = request;
  const held: Lines = {};
  for (const [sku, amount] of lines) {
    const item = model.items[sku]!;
    if (kind === 'count') item.onHand = amount;
    else if (kind === 'adjust') item.onHand += amount;
    else if (item.policy === 'untracked') continue;
    else if (kind === 'deduct') item.onHand -= amount;
    else held[sku] = amount;
  }
  if (kind === 'reserve') {
    model.reservations[key] = { status: 'held', held, expiresAt: model.now + TTL_SECONDS };
  }
  return 'created';
}

function step(model: Model, kind: string, key: string): string {
  const reservation = model.reservations[key]!;
  const { status } = reservation;
  if (status !== 'held') {
    const repeats = kind === (status === 'confirmed' ? 'confirm' : 'release');
    return repeats ? status : `reservation_${status}`;
  }
  if (kind === 'extend') reservation.expiresAt = model.now + TTL_SECONDS;
  if (kind === 'release') reservation.status = 'released';
  if (kind === 'confirm') {
    reservation.status = 'confirmed';
    for (const [sku, units] of Object.entries(reservation.held)) model.items[sku]!.onHand -= units;
  }
  return reservation.status;
}
