import fc from 'fast-check';
import { isDeepStrictEqual } from 'node:util';
import { expect, test, vi } from 'vitest';
import { ExpirySweeper } from '../../src/stock/expiry-sweeper.js';
import { describeShop, type Shop } from '../support/shop.js';
import { eventually } from '../support/steps.js';
import { advance, apply, type Command } from './model/model.js';
import { type Round, roundsOver, SKUS } from './model/plans.js';
import { Service } from './model/service.js';
import { levelAt, type Model, type Order, SALE, saleUnits } from './model/state.js';
import { HOUR, saleOf } from './sale-support.js';
import { findings, passTime, register } from './support.js';

const RUNS = Number(process.env.STOCK_MODEL_RUNS ?? 4);
/** Races decide some outcomes, so a few more runs may be needed to reach them all. */
const SPARE_RUNS = 20;
const ROUNDS = 45;
const [SALE_STARTS, SALE_ENDS] = [4, 38];
const ON_HAND = 4;

vi.setConfig({ testTimeout: RUNS * 30_000 });

const OUTCOMES = [
  ...['count', 'shelf', 'adjust', 'transfer', 'deduct', 'reserve', 'edit', 'confirm', 'release'],
  ...['extend', 'ship', 'cancel', 'return', 'replayed', 'idempotency_key_reused', 'sku_not_found'],
  ...['insufficient_stock', 'exceeds_order', 'exceeds_reservation', 'reservation_confirmed'],
  ...['reservation_released', 'reservation_expired', 'sale_not_started', 'sale_ended', 'sale_only'],
  ...['sale_sold_out', 'customer_limit'],
];

/** What the service must show: the same shape as `Service.levels`, and the sale's totals. */
function viewOf(model: Model) {
  const levels: Record<string, object> = {};
  for (const sku of SKUS) {
    const total = (levels[sku] = { onHand: 0, reserved: 0, available: 0, unshipped: 0 });
    for (const location of model.locations) {
      const level = (levels[`${sku} ${location}`] = levelAt(model, sku, location));
      for (const field of Object.keys(total) as (keyof typeof total)[])
        total[field] += level[field];
    }
  }
  return { levels, sale: saleUnits(model) };
}

/** The same shape as `Service.order`. */
function progressOf({ units, awaitsShipment }: Order) {
  const lines = [...new Set(units.map(({ sku }) => sku))].map((sku) => {
    const states = units.filter((unit) => unit.sku === sku).map(({ state }) => state);
    const count = (state: string) => states.filter((each) => each === state).length;
    const shipped = awaitsShipment ? count('shipped') + count('returned') : 0;
    return [sku, [states.length, shipped, count('cancelled'), count('returned')]];
  });
  return Object.fromEntries(lines);
}

/** Every state in which the commands can end, in any order that gives each its outcome. */
function endings(before: Model, sent: { command: Command; outcome: string }[]): Model[] {
  if (sent.length === 0) return [before];
  return sent.flatMap(({ command, outcome }, at) => {
    const { model, outcomes } = apply(before, command);
    return outcomes.includes(outcome) ? endings(model, sent.toSpliced(at, 1)) : [];
  });
}

let runs = 0;

/** Plays the rounds on SKUs and a sale of their own, and returns the outcomes that it saw. */
async function play(shop: Shop, locations: string[], rounds: Round[]): Promise<string[]> {
  const prefix = `${++runs}-`;
  const exclusive = runs % 2 === 0;
  await register(shop, Object.fromEntries(SKUS.map((sku) => [prefix + sku, ON_HAND])));
  const sale = await saleOf(shop, prefix + SALE.sku, { ...SALE, exclusive, startsIn: HOUR });
  const service = new Service(shop, prefix, sale.id);
  async function view() {
    const { held, sold } = await sale.counts();
    return { levels: await service.levels(locations), sale: { held, sold } };
  }

  const items = Object.fromEntries(
    SKUS.map((sku) => [sku, { policy: 'deny', onHand: { default: ON_HAND } }]),
  );
  // Requests sent together may take effect in any order, so every state that fits is kept.
  let models: Model[] = [
    { now: 0, locations, items, sale: { phase: 'coming', exclusive }, keys: {}, orders: {} },
  ];
  const seen: string[] = [];
  for (const [round, { together = [], seconds, policy }] of rounds.entries()) {
    if (round === SALE_STARTS || round === SALE_ENDS) {
      await (round === SALE_STARTS ? sale.start() : sale.end());
      for (const model of models) model.sale.phase = round === SALE_STARTS ? 'running' : 'ended';
    }
    if (policy) {
      await register(shop, { [prefix + policy.sku]: 0 }, policy.policy);
      for (const model of models) model.items[policy.sku]!.policy = policy.policy;
    }
    if (seconds) {
      passTime(shop, seconds);
      for (const model of models) advance(model, seconds);
      // Twice, since the first may join a sweep that began before the time had passed.
      for (let n = 0; n < 2; n++) await shop.app.get(ExpirySweeper).job.run();
      await eventually(view).toBeOneOf(models.map(viewOf));
    }

    const commands = together.flatMap((plan) => plan(service.history) ?? []);
    const sent = await Promise.all(
      commands.map(async (command) => ({ command, outcome: await service.send(command) })),
    );
    const actual = await view();
    const possible = models.flatMap((before) => endings(before, sent));
    const report = JSON.stringify({ sent, before: models.map((each) => ({ ...each, keys: 0 })) });
    expect(possible, `No order of these gives their outcomes: ${report}`).not.toEqual([]);
    const fitting = possible.filter((model) => isDeepStrictEqual(viewOf(model), actual));
    if (fitting.length === 0) expect(actual, report).toEqual(viewOf(possible[0]!));
    models = fitting.filter((a, at) => fitting.findIndex((b) => isDeepStrictEqual(a, b)) === at);
    seen.push(...sent.map(({ command, outcome }) => (outcome === 'done' ? command.kind : outcome)));
  }

  for (const { order } of service.history.orders) {
    const possible = models.map(({ orders }) => progressOf(orders[order]!));
    expect(possible).toContainEqual(await service.order(order));
  }
  return seen;
}

describeShop('the stock model', (shop) => {
  const seen = new Set<string>();

  async function playOver(locations: string[], runs: number, isEnough = () => true) {
    passTime(shop, 0);
    const seeded = { seed: 20_250_301, numRuns: runs + SPARE_RUNS };
    for (const [run, rounds] of fc.sample(roundsOver(locations, ROUNDS), seeded).entries()) {
      if (run >= runs && isEnough()) break;
      for (const outcome of await play(shop, locations, rounds)) seen.add(outcome);
    }
    expect(await findings(shop)).toEqual([]);
  }

  test('random operations, up to four at once, agree with it at one location', () =>
    playOver(['default'], Math.ceil(RUNS / 2)));

  test('and over three locations, until they have reached every outcome that it has', async () => {
    // The first by priority is not `default`, and the order is not that of the codes.
    for (const [code, priority] of Object.entries({ south: -1, north: 1 })) {
      await shop.admin.post('/stock/locations').send({ code, name: code, priority }).expect(201);
    }
    await playOver(['south', 'default', 'north'], RUNS, () => seen.size >= OUTCOMES.length);
    expect(seen).toEqual(new Set(OUTCOMES));
  });
});
