import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, queryDatabase } from '../../scripts/harness/index.js';
import { wrk } from '../support/index.js';

export const CONNECTIONS = 192;

export interface Load {
  /** Lua that defines `request()`, with the help of `post` and `order` below. */
  script: string;
  seconds: number;
  connections?: number;
  /** The answers to count, and then any others that may come. Defaults to 201 alone. */
  statuses?: number[];
}

export interface Rate {
  answered: number;
  perSecond: number;
  /** How many got one of the other statuses. */
  others: number;
  /** Of the server that did worst. */
  p50Ms: number;
  p99Ms: number;
}

// Keys are random, as UUIDs are: rising ones would be much kinder to the indexes.
const prelude = (token: string): string => `
math.randomseed(${randomInt(2 ** 40)})
local function random() return string.format("%08x", math.random(0, 0x7fffffff)) end
function post(path, body, key)
  return wrk.format("POST", path, {
    ["Authorization"] = "Bearer ${token}", ["Content-Type"] = "application/json", ["Idempotency-Key"] = key,
  }, body)
end
function order(path, ...)
  local key, lines = random() .. random() .. random() .. random(), {}
  for i, sku in ipairs({...}) do lines[i] = '{"sku":"' .. sku .. '","quantity":1}' end
  return post(path, '{"items":[' .. table.concat(lines, ",") .. '],"reference":"' .. key .. '"}', key)
end`;

/** Orders of one unit of each SKU. A SKU is a Lua expression. */
export const ordersOf = (skus: string[], path = '/stock/deductions'): string =>
  `function request() return order("${path}", ${skus.join(', ')}) end`;

/** Orders of one unit in a flash sale, each from another customer. */
export const saleOrdersOf = (sku: string, saleId: number): string => `
function request()
  local key = random() .. random() .. random() .. random()
  local items = '[{"sku":"${sku}","quantity":1,"flashSaleId":${saleId}}]'
  local body = '{"items":' .. items .. ',"customer":"' .. key:reverse() .. '","reference":"' .. key .. '"}'
  return post("/stock/deductions", body, key)
end`;

export const anyOf = (count: number): string => `"sku-" .. math.random(1, ${count})`;

/** Three lines, each drawn from `count` SKUs: the nth with a weight of 1/n. */
export const zipfCarts = (count: number): string => `
local upTo = {}
for n = 1, ${count} do upTo[n] = (upTo[n - 1] or 0) + 1 / n end
local function draw()
  local point, low, high = math.random() * upTo[${count}], 1, ${count}
  while low < high do
    local middle = math.floor((low + high) / 2)
    if upTo[middle] < point then low = middle + 1 else high = middle end
  end
  return "sku-" .. low
end
${ordersOf(['draw()', 'draw()', 'draw()'])}`;

export const cartsOf = (count: number): string => ordersOf(Array(3).fill(anyOf(count)));

/** Each answered reservation is confirmed by the next request that is sent. */
export const checkoutsOf = (sku: string): string => `
local held, count = {}, response
function response(status, headers, body)
  count(status)
  if status == 201 then table.insert(held, body:match('"id":(%d+)')) end
end
function request()
  if #held == 0 then return order("/stock/reservations", ${sku}) end
  return post("/stock/reservations/" .. table.remove(held) .. "/confirm", "")
end`;

/** Spreads the connections evenly over the servers. Any answer that is not expected fails it. */
export async function drive(servers: { url: string }[], token: string, load: Load): Promise<Rate> {
  const { seconds, connections = CONNECTIONS, statuses = [201] } = load;
  const runs = await Promise.all(
    servers.map(({ url }) =>
      wrk(url, {
        seconds,
        connections: Math.ceil(connections / servers.length),
        script: `${prelude(token)}\n${load.script}`,
        countStatuses: true,
      }),
    ),
  );
  const rate = { answered: 0, others: 0, perSecond: 0, p50Ms: 0, p99Ms: 0 };
  for (const run of runs) {
    const expected = Object.keys(run.statuses).every((status) => statuses.includes(Number(status)));
    if (!expected || run.socketErrors > 0)
      throw new Error(`Requests failed: ${JSON.stringify(run)}`);
    const answered = run.statuses[statuses[0]!] ?? 0;
    rate.answered += answered;
    rate.others += run.requests - answered;
    rate.perSecond += answered && (run.perSecond * answered) / run.requests;
    rate.p50Ms = Math.max(rate.p50Ms, run.p50Ms);
    rate.p99Ms = Math.max(rate.p99Ms, run.p99Ms);
  }
  return rate;
}

/** Units on hand, once the orders that wrk left in flight have finished. */
export async function settledOnHand({ databaseUrl }: Cluster, sku: string): Promise<number> {
  for (let before; ; await sleep(200)) {
    const [row] = await queryDatabase(databaseUrl, 'SELECT on_hand FROM stock_item WHERE sku = ?', [
      sku,
    ]);
    if (row!.on_hand === before) return before as number;
    before = row!.on_hand;
  }
}
