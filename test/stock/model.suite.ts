import fc from 'fast-check';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { ExpirySweeper } from '../../src/stock/expiry-sweeper.js';
import type { Level } from '../../src/stock/item.js';
import type { Shop } from '../support/shop.js';
import { advance, apply, type Command, levelIn, type Model, TTL_SECONDS } from './model.js';
import { type Answer, eventually, passTime, register, stockOf } from './support.js';

const SKUS = ['a', 'A', 'b'];

const often = <T>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<T>, weight: number) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });
const sku = often(fc.constantFrom(...SKUS), fc.constant('unknown'), 20);
const keyed = <Kind extends string>(kind: Kind, ...amounts: number[]) =>
  fc.record({
    kind: fc.constant(kind),
    number: fc.nat(60),
    lines: fc.dictionary(sku, fc.constantFrom(...amounts), { minKeys: 1, maxKeys: 2 }),
  });
const earlier = <Kind extends string>(...kinds: Kind[]) =>
  fc.record({ kind: fc.constantFrom(...kinds), number: fc.nat(60) });
const plan = fc.oneof(
  keyed('count', 0, 2, 6),
  keyed('adjust', -2, -1, 3),
  keyed('deduct', 1, 2),
  { arbitrary: keyed('reserve', 1, 2), weight: 2 },
  { arbitrary: earlier('confirm', 'release', 'extend', 'repeat'), weight: 5 },
);
type Plan = typeof plan extends fc.Arbitrary<infer T> ? T : never;
const round = often<object>(
  fc.record({ together: fc.array(plan, { minLength: 1, maxLength: 4 }) }),
  fc.oneof(
    fc.record({ seconds: fc.constantFrom(5, 9) }),
    fc.record({
      sku: fc.constantFrom(...SKUS),
      policy: fc.constantFrom('deny', 'continue', 'untracked'),
    }),
  ),
  3,
);

const orders = <T>(list: T[]): T[][] =>
  list.length === 0
    ? [[]]
    : list.flatMap((first, at) => orders(list.toSpliced(at, 1)).map((rest) => [first, ...rest]));

function outcomeOf({ status, body, replayed }: Answer): string {
  if (status === 201) return replayed ? 'replayed' : 'created';
  return body.code ?? body.status;
}

/** Plays the rounds on SKUs and keys that start with `prefix`, and notes the outcomes it saw. */
async function play(shop: Shop, prefix: string, rounds: any[], seen: Set<string>) {
  const stock = stockOf(shop);
  const own = (lines: object) =>
    Object.fromEntries(Object.entries(lines).map(([sku, n]) => [prefix + sku, n]));
  const sent: Command[] = [];
  const reservationIds = new Map<string, number>();

  function commandsOf(plan: Plan): Command[] {
    if ('lines' in plan) return [{ kind: plan.kind, key: `k${plan.number}`, lines: plan.lines }];
    const pick = <T>(list: T[]) => list.slice(-4).splice(plan.number % Math.min(list.length, 4), 1);
    const { kind } = plan;
    return kind === 'repeat'
      ? pick(sent)
      : pick([...reservationIds.keys()]).map((key) => ({ kind, key }));
  }

  async function send(command: Command) {
    const ttl = { ttlSeconds: TTL_SECONDS };
    if (!('lines' in command))
      return stock.step(reservationIds.get(command.key)!, command.kind, ttl);
    const reserves = command.kind === 'reserve';
    const options = { key: prefix + command.key, ...(reserves && ttl) };
    const answer = await stock[command.kind](own(command.lines), options);
    if (reserves && answer.status === 201) reservationIds.set(command.key, answer.body.id);
    sent.push(command);
    return answer;
  }

  async function levels() {
    const named = new URLSearchParams(SKUS.map((sku): [string, string] => ['sku', prefix + sku]));
    const items: Level[] = (await stock.get(`items?${named}`)).body.items;
    const bySku = new Map(items.map(({ sku, onHand, reserved }) => [sku, [onHand, reserved]]));
    return SKUS.map((sku) => bySku.get(prefix + sku));
  }
  const levelsIn = (model: Model) => SKUS.map((sku) => levelIn(model, sku));
  const items = Object.fromEntries(SKUS.map((sku) => [sku, { policy: 'deny', onHand: 4 }]));
  await register(shop, own({ a: 4, A: 4, b: 4 }));
  // Requests sent together may take effect in any order, so every state that fits is kept.
  let models: Model[] = [{ now: 0, items, keys: {}, reservations: {} }];

  for (const { together = [], seconds, sku, policy } of rounds) {
    if (policy) {
      await register(shop, own({ [sku]: 0 }), policy);
      for (const model of models) model.items[sku]!.policy = policy;
    }
    if (seconds) {
      passTime(shop, seconds);
      for (const model of models) advance(model, seconds);
      // Twice, since the first may join a sweep that began before the time had passed.
      for (let n = 0; n < 2; n++) await shop.app.get(ExpirySweeper).job.run();
      await eventually(levels).toBeOneOf(models.map(levelsIn));
    }
    const commands: Command[] = together.flatMap(commandsOf);
    const outcomes = (await Promise.all(commands.map(send))).map(outcomeOf);
    const actual = await levels();
    const fitting = models.flatMap((before) =>
      orders([...commands.keys()]).flatMap((order) => {
        const model = structuredClone(before);
        const agrees = order.every((at) => apply(model, commands[at]!) === outcomes[at]);
        return agrees && isDeepStrictEqual(levelsIn(model), actual) ? [model] : [];
      }),
    );
    expect(fitting, JSON.stringify({ models, commands, outcomes, actual })).not.toEqual([]);
    models = fitting.filter((a, at) => fitting.findIndex((b) => isDeepStrictEqual(a, b)) === at);
    for (const outcome of outcomes) seen.add(outcome);
  }
}

export function model(shop: Shop) {
  test('random operations, up to four at once, agree with the model in some order', async () => {
    let run = 0;
    const seen = new Set<string>();
    passTime(shop, 0);
    await fc.assert(
      fc.asyncProperty(fc.array(round, { minLength: 25, maxLength: 25 }), (rounds) =>
        play(shop, `model ${run++} `, rounds, seen),
      ),
      { seed: 20_250_301, numRuns: Number(process.env.STOCK_MODEL_RUNS ?? 6), endOnFailure: true },
    );
    // Six successes and six refusals: the runs reached every outcome that the model has.
    expect([...seen].length, [...seen].join()).toBe(12);
  });
}
