import type { SoakShop } from './shop.js';

/** Fixed, because the live cache entries number the rate times their lifetime. */
export const REQUESTS_PER_SECOND = 500;

/**
 * A wrk script that mixes a storefront's reads with orders and catalog writes. Some searches,
 * missing ids, names and all buyers never repeat, so anything that keeps an entry for each shows as growth.
 */
export function mixedLoad({ productIds, skus, sale }: SoakShop): string {
  return `
local products = {${productIds.join()}}
local skus = {${skus.map((sku) => JSON.stringify(sku)).join()}}
local n, startedAt = 0, os.time()

function delay()
  return n > ${REQUESTS_PER_SECOND} * (os.time() - startedAt) and 100 or 0
end

local function any(list) return list[math.random(#list)] end
local function get(path) return wrk.format("GET", path) end
local function send(method, path, body)
  local headers = {["Content-Type"] = "application/json", ["Idempotency-Key"] = "soak-" .. n}
  headers.Authorization = wrk.headers.Authorization
  return wrk.format(method, path, headers, body)
end
local function items() return '"items":[{"sku":"' .. any(skus) .. '","quantity":1}]' end
local saleItems = '"items":[{"sku":"${sale.sku}","quantity":1,"flashSaleId":${sale.id}}]'

function request()
  n = n + 1
  local roll = math.random(1000)
  if roll <= 250 then return get("/index/catalog.json") end
  if roll <= 500 then return get("/products/" .. any(products)) end
  if roll <= 560 then return get("/products?limit=20") end
  if roll <= 620 then return get("/availability?sku=" .. any(skus)) end
  if roll <= 650 then return get("/flash-sales/${sale.id}") end
  if roll <= 670 then return get("/users/list") end
  if roll <= 760 then return get("/search?inStock=true&facets=all&q=" .. any(skus)) end
  if roll <= 800 then return get("/search?facets=vendor&q=vendor+" .. n) end
  if roll <= 820 then return get("/products?q=word" .. n) end
  if roll <= 870 then return get("/products/" .. (1000000 + n)) end
  if roll <= 940 then return send("POST", "/stock/deductions", "{" .. items() .. "}") end
  if roll <= 970 then return send("POST", "/stock/deductions", '{"customer":"c' .. n .. '",' .. saleItems .. "}") end
  if roll <= 995 then return send("POST", "/stock/reservations", '{"ttlSeconds":2,' .. items() .. "}") end
  return send("PATCH", "/products/" .. any(products), '{"vendor":"Vendor ' .. n .. '"}')
end`;
}
