import { ensurePrograms } from '../../scripts/harness/index.js';
import { residentMb, type Context, type Row, type Suite } from '../support/index.js';
import { measureFreshness } from './freshness.js';
import { loadMeilisearch } from './meilisearch.js';
import { loadOpenSearch } from './opensearch.js';
import { loadOurs, REPLICAS } from './ours.js';
import { measureScale } from './scale.js';
import { CONNECTIONS, measureThroughput, REQUESTS } from './throughput.js';

const SIZE = 100_000;

const METHOD = `
The catalog is generated: names of 3 to 6 words from a Zipf vocabulary of 50,000, 1,000 vendors,
2,000 tags, 1,110 categories, two attributes, and 3 variants a product, each with a SKU and options.

**The index alone** (\`--only memory\`, or \`--only million\` for both sizes) is built in a process
of its own. Memory is the heap and typed arrays after a collection; times are processor time. The
costliest search known has eight common letters, every filter, all facets and the last page by name.

**Over HTTP** (\`--only throughput freshness\`), this service on MySQL and Redis, Meilisearch and
OpenSearch have the same ${SIZE.toLocaleString('en-US')} products and take turns. wrk sends ${REQUESTS.toLocaleString('en-US')} requests made from
random products over ${CONNECTIONS} connections, after a warm-up; a figure is the median of three rounds. Each
answer has 24 cards. No engine caches answers. The filters are a root category and a colour; the
facets are category, vendor, colour, size and material.

The baseline is the faster of the two. They use all cores, and a replica searches on one, so ${REPLICAS}
replicas share the connections, unless a row says "one replica". The others are asked for less: they
match no infixes, their variants are merged into the product, and their facets do not leave out
their own filter. Meilisearch estimates its total, and does not sort when there is no word.
OpenSearch has one shard in one segment, matches whole words, and is fuzzy only for mistyped queries.

A write creates a product, and "until it is found" includes the search that finds it. Ours is always
found by the first; its write waits for the freshness window before it answers. The others keep
their default settings, by which OpenSearch refreshes once a second.`;

async function besidePeers(context: Context): Promise<Row[]> {
  await ensurePrograms('meilisearch', 'opensearch');
  const [Meilisearch, OpenSearch] = await Promise.all([
    loadMeilisearch(context, SIZE),
    loadOpenSearch(context, SIZE),
  ]);
  const ours = await loadOurs(context, SIZE);
  const engines = { ours, Meilisearch, OpenSearch };

  const rows: Row[] = [];
  if (context.wants('throughput')) rows.push(...(await measureThroughput(context, engines, SIZE)));
  if (context.wants('freshness')) rows.push(...(await measureFreshness(context, engines, SIZE)));
  for (const [name, { pid }] of Object.entries({ Meilisearch, OpenSearch })) {
    const baseline = { name, value: await residentMb(pid) };
    const value = await residentMb(ours.pid);
    rows.push({
      name: 'Resident memory of one process',
      value,
      unit: 'MB',
      baseline,
      detail: name === 'OpenSearch',
    });
  }
  return [
    ...rows,
    { name: 'Start of a replica, until it is ready', value: ours.readyMs, unit: 'ms' },
  ];
}

export const suite: Suite = {
  title: 'Search',
  async run(context) {
    const rows: Row[] = [];
    if (context.wants('memory') || context.wants('million')) {
      rows.push(...(await measureScale(context.wants('million'))));
    }
    if (context.wants('throughput') || context.wants('freshness')) {
      rows.push(...(await besidePeers(context)));
    }
    return { method: METHOD.trim(), rows };
  },
};
