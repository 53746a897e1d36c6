// Builds indexes in a process of its own, where nothing else uses memory, and prints its figures.
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { inProject } from '../../scripts/harness/index.js';
import type * as Index from '../../src/search/index/index.js';
import { median } from '../support/index.js';
import { CATEGORIES, productOf } from './catalog.js';
import { FACETS, PAGE_SIZE, requestsOf, WORKLOADS, type Request } from './workloads.js';

export interface SizeFigures {
  megabytes: number;
  buildMs: number;
  /** The longest that a batch of the build held the event loop. */
  longestBatchMs: number;
  updateMs: number;
  costliestMs: number;
  /** By workload. */
  queryMs: Record<string, number>;
}

const BATCH = 250;
const ROUNDS = 3;
const QUERIES_PER_ROUND = 100;
const UPDATES = 2000;

// The built code, as a replica runs it.
const built = pathToFileURL(inProject('dist/search/index/index.js'));
const { SearchIndex } = (await import(built.href)) as typeof Index;

async function megabytesInUse(): Promise<number> {
  gc!();
  // The memory of typed arrays is given back after the collection.
  await sleep(100);
  gc!();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 1e6;
}

/** Processor time, with that of the garbage collector's threads. */
function timeOf(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** With strings as a database driver makes them: flat, and not shared. */
function productsFrom(first: number, count: number): Index.IndexedProduct[] {
  const products = Array.from({ length: count }, (_, at) => productOf(first + at));
  return JSON.parse(JSON.stringify(products)) as Index.IndexedProduct[];
}

async function build(size: number): Promise<{ index: Index.SearchIndex; figures: SizeFigures }> {
  const before = await megabytesInUse();
  const index = new SearchIndex();
  Array.from(index.treeSteps(CATEGORIES));
  const figures = {
    megabytes: 0,
    buildMs: 0,
    longestBatchMs: 0,
    updateMs: 0,
    costliestMs: 0,
    queryMs: {},
  };
  for (let first = 1; first <= size; first += BATCH) {
    const products = productsFrom(first, BATCH);
    const start = performance.now();
    figures.buildMs += timeOf(() => products.forEach((product) => index.put(product)));
    figures.longestBatchMs = Math.max(figures.longestBatchMs, performance.now() - start);
  }
  figures.megabytes = (await megabytesInUse()) - before;
  return { index, figures };
}

function queryOf({ q, filters }: Request): Index.SearchQuery {
  return {
    q,
    sort: q ? 'relevance' : 'newest',
    offset: 0,
    limit: PAGE_SIZE,
    ...(filters && {
      categoryIds: [filters.categoryId],
      filters: { 'option.Color': [filters.color] },
      facets: FACETS,
    }),
  };
}

function costliestQueryOf(index: Index.SearchIndex): Index.SearchQuery {
  const { facets } = index.search({ sort: 'newest', offset: 0, limit: 1, facets: 'all' });
  const labelled = Object.entries(facets as Record<string, Index.FacetValue[]>).filter(
    ([facet]) => facet !== 'category' && facet !== 'price',
  );
  const filters = labelled.map(([facet, values]): [string, string[]] => [
    facet,
    values.map(({ value }) => String(value)),
  ]);
  return {
    q: 'a e i o s l r t',
    categoryIds: CATEGORIES.filter(({ parentId }) => parentId === null).map(({ id }) => id),
    filters: Object.fromEntries(filters),
    ...{ minPrice: 1, inStock: true, facets: 'all', sort: 'name', offset: 9800, limit: 200 },
  };
}

const sizes = process.argv.slice(2).map(Number);
// So that the smallest size does not pay for compiling the code.
await build(10_000);
const shops = [];
for (const size of sizes) shops.push(await build(size));

for (const workload of WORKLOADS) {
  const queries = requestsOf(workload, sizes[0]!, QUERIES_PER_ROUND).map(queryOf);
  queries.forEach((query) => shops[0]!.index.search(query));
  const times = shops.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    shops.forEach(({ index }, at) => {
      times[at]!.push(timeOf(() => queries.forEach((query) => index.search(query))));
    });
  }
  shops.forEach(({ figures }, at) => {
    figures.queryMs[workload.name] = median(times[at]!) / QUERIES_PER_ROUND;
  });
}

for (const { index, figures } of shops) {
  const costliest = costliestQueryOf(index);
  figures.costliestMs = median([1, 2, 3].map(() => timeOf(() => index.search(costliest))));

  // Each takes the place of an old product, so that everything about it changes.
  const others = productsFrom(index.size + 1, UPDATES);
  const replace = (): void => others.forEach((each, at) => index.put({ ...each, id: 1 + 47 * at }));
  figures.updateMs = timeOf(replace) / UPDATES;
}
console.log(JSON.stringify(shops.map(({ figures }) => figures)));
