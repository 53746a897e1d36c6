import fc from 'fast-check';
import type { Command } from './model.js';
import { type Lines, SALE } from './state.js';

export const SKUS = [SALE.sku, 'A', 'b'];

/** What a run has done so far. Lists end with the latest. */
export interface History {
  sent: Command[];
  holds: { order: string; lines: Lines }[];
  /** Reservations that were answered as confirmed, released or expired. */
  ended: Set<string>;
  orders: { order: string; lines: Lines }[];
}

/** Drawn before the run, so it names its reservation or order only once there are some. */
type Plan = (history: History) => Command | undefined;

export interface Round {
  together?: Plan[];
  seconds?: number;
  policy?: { sku: string; policy: 'deny' | 'continue' | 'untracked' };
}

const often = <T>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<T>, weight: number) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });
const rarely = <T>(value: fc.Arbitrary<T>) =>
  often<T | undefined>(fc.constant(undefined), value, 2);
const mostly = often(fc.constant(true), fc.constant(false), 3);
const sku = often(fc.constantFrom(SALE.sku, ...SKUS), fc.constant('unknown'), 30);
const linesOf = (...amounts: number[]) =>
  fc.dictionary(sku, fc.constantFrom(...amounts), {
    minKeys: 1,
    maxKeys: 2,
    noNullPrototype: true,
  });
/** Few enough for some to be used twice. */
const key = fc.nat(400).map((n) => `k${n}`);
const kindOf = <Kind extends string>(...kinds: Kind[]) => fc.constantFrom(...kinds);
const recent = <T>(list: T[], back: number) => list.at(-1 - (back % Math.min(list.length, 3)));

/** Mostly one that may still be held. */
const holdOf = ({ holds, ended }: History, back: number) =>
  recent(back < 2 ? holds : holds.filter(({ order }) => !ended.has(order)), back);

const fixed = (commands: fc.Arbitrary<Command>) =>
  commands.map(
    (command): Plan =>
      () =>
        command,
  );

/** Of a reservation's or an order's lines: all, or `amount` units of the first. */
const someOf = (lines: Lines, amount: number): Lines =>
  amount === 0 ? lines : { [Object.keys(lines)[0]!]: amount };

function plansOver(locations: string[]): fc.Arbitrary<Plan> {
  const location = fc.constantFrom(...locations);
  const some = (minLength: number) => fc.shuffledSubarray(locations, { minLength });
  const terms = fc.record({
    inSale: often(fc.constant(true), fc.constant(false), 2),
    customer: fc.constantFrom('ada', 'bo', 'cy'),
    awaitsShipment: fc.boolean(),
    locations: rarely(some(1)),
    split: mostly,
  });
  const back = fc.nat(5);
  const amount = fc.constantFrom(0, 1, 1, 1, 2, 4);

  const counts = fc.record({
    kind: kindOf('count', 'shelf'),
    key,
    lines: linesOf(0, 2, 4, 6),
    location,
  });
  const adjustments = fc.record({
    kind: kindOf('adjust'),
    key,
    lines: linesOf(-1, 2, 3),
    location,
  });
  const orders = fc.record({
    kind: kindOf('deduct', 'reserve', 'reserve'),
    key,
    lines: linesOf(1, 1, 2, 3),
    terms,
  });
  const transfers = () =>
    fc
      .tuple(fc.record({ kind: kindOf('transfer'), key, lines: linesOf(1, 2) }), some(2))
      .map(([command, [from, to]]): Command => ({ ...command, from: from!, to: to! }));
  const steps = fc
    .tuple(kindOf('confirm', 'confirm', 'confirm', 'release', 'extend'), back, amount)
    .map(([kind, back, amount]): Plan => (history) => {
      const hold = holdOf(history, back);
      const isPartial = kind === 'confirm' && amount > 0;
      return (
        hold && {
          kind,
          order: hold.order,
          lines: isPartial ? someOf(hold.lines, amount) : undefined,
        }
      );
    });
  const edits = fc
    .tuple(key, back, linesOf(1, 2, 3), fc.boolean())
    .map(([key, back, lines, keepsOthers]): Plan => (history) => {
      const hold = holdOf(history, back);
      return (
        hold && {
          kind: 'edit',
          key,
          order: hold.order,
          lines: { ...(keepsOthers && hold.lines), ...lines },
        }
      );
    });
  const followUps = fc
    .tuple(kindOf('ship', 'cancel', 'return'), key, back, amount, mostly, rarely(location))
    .map(([kind, key, back, amount, restock, only]): Plan => ({ orders }) => {
      const target = recent(orders, back);
      const command = target && {
        key,
        only,
        order: target.order,
        lines: someOf(target.lines, amount),
      };
      return command && (kind === 'ship' ? { kind, ...command } : { kind, ...command, restock });
    });
  const repeats = back.map(
    (back): Plan =>
      ({ sent }) =>
        recent(sent, back),
  );

  return fc.oneof(
    { arbitrary: fixed(counts), weight: 2 },
    { arbitrary: fixed(adjustments), weight: 2 },
    ...(locations.length > 1 ? [{ arbitrary: fixed(transfers()), weight: 2 }] : []),
    { arbitrary: fixed(orders), weight: 7 },
    { arbitrary: steps, weight: 4 },
    { arbitrary: edits, weight: 3 },
    { arbitrary: followUps, weight: 5 },
    repeats,
  );
}

export function roundsOver(locations: string[], length: number): fc.Arbitrary<Round[]> {
  const policy = fc.record({
    sku: fc.constantFrom(...SKUS),
    policy: kindOf('deny', 'deny', 'continue', 'untracked'),
  });
  const round = often<Round>(
    fc.record({ together: fc.array(plansOver(locations), { minLength: 1, maxLength: 4 }) }),
    fc.oneof(fc.record({ seconds: fc.constantFrom(5, 10) }), fc.record({ policy })),
    4,
  );
  return fc.noBias(fc.array(round, { minLength: length, maxLength: length }));
}
