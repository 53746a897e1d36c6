import { askJson, startOpenSearch } from '../../scripts/harness/index.js';
import { DEFAULT_FACET_LIMIT } from '../../src/search/index/limits.js';
import type { Context } from '../support/index.js';
import {
  CARD_FIELDS,
  documentOf,
  FACET_FIELDS,
  inBatches,
  SEARCHED,
  type Engine,
} from './engine.js';
import { PAGE_SIZE, type Request } from './workloads.js';

/** All words go into one field, so that a query looks each word up once. */
function mappings(): object {
  const properties: Record<string, object> = { id: { type: 'long' }, words: { type: 'text' } };
  for (const field of new Set([...SEARCHED, ...FACET_FIELDS])) {
    const isFacet = FACET_FIELDS.includes(field);
    properties[field] = {
      ...(field === 'name'
        ? { type: 'text' }
        : { type: 'keyword', index: isFacet, doc_values: isFacet }),
      ...(SEARCHED.includes(field) && { copy_to: 'words' }),
    };
  }
  return { dynamic: false, properties, _source: { includes: CARD_FIELDS } };
}

function searchOf({ q, isMistyped, filters }: Request): object {
  const words = { query: q, operator: 'and', ...(isMistyped && { fuzziness: 'AUTO:5,9' }) };
  const facet = (field: string): unknown[] => [
    field,
    { terms: { field, size: DEFAULT_FACET_LIMIT } },
  ];
  return {
    size: PAGE_SIZE,
    track_total_hits: true,
    query: {
      bool: {
        ...(q && { must: { match: { words } }, should: { match: { name: q } } }),
        ...(filters && {
          filter: [
            { term: { categories: filters.categoryId } },
            { term: { color: filters.color } },
          ],
        }),
      },
    },
    ...(!q && { sort: { id: 'desc' } }),
    ...(filters && { aggs: Object.fromEntries(FACET_FIELDS.map(facet)) }),
  };
}

export async function loadOpenSearch(context: Context, size: number): Promise<Engine> {
  const { url, pid } = await context.own(startOpenSearch());
  const settings = { number_of_shards: 1, number_of_replicas: 0, 'requests.cache.enable': false };
  await askJson(url, {
    method: 'PUT',
    path: '/products',
    body: { settings, mappings: mappings() },
  });
  for (const products of inBatches(size)) {
    const lines = products.flatMap((each) => [{ index: { _id: each.id } }, documentOf(each)]);
    const response = await fetch(`${url}/products/_bulk?filter_path=errors,error`, {
      method: 'POST',
      headers: { 'content-type': 'application/x-ndjson' },
      body: lines.map((line) => `${JSON.stringify(line)}\n`).join(''),
    });
    const answer = await response.text();
    if (answer !== '{"errors":false}') throw new Error(`OpenSearch: ${answer}`);
  }
  for (const step of ['_refresh', '_forcemerge?max_num_segments=1', '_refresh']) {
    await askJson(url, { method: 'POST', path: `/products/${step}` });
  }

  return {
    url,
    pid,
    httpOf: (request) => ({ path: '/products/_search', body: searchOf(request) }),
    totalOf: (answer) => (answer as { hits: { total: { value: number } } }).hits.total.value,
    create: (product) =>
      askJson(url, {
        method: 'PUT',
        path: `/products/_doc/${product.id}`,
        body: documentOf(product),
      }),
  };
}
