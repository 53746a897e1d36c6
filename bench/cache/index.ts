import type { Suite } from '../support/index.js';
import { freshness } from './freshness.js';
import { slowRedis, slowRedisMethod } from './slow-redis.js';
import { library } from './library.js';
import { throughput } from './throughput.js';

const method = `Requests a second come from wrk with 64 connections against one replica, at the default log level:
the median of seven 1-second runs, in turns with the baseline. The menu has 1,420 categories with
Chinese names. Bare \`node:http\` sends the same body from memory with two headers, or, in one 5-second
run, does a Redis \`GET\`, \`JSON.parse\` and \`JSON.stringify\` per request. nginx has one worker, which
sends a file with \`sendfile\` or proxies by our rules. Writes and direct SQL are timed on three
replicas with \`BINLOG=true\`.

Each library runs as memory in front of Redis, with a life of 60 s and no parsing or cloning. Hits
are awaited one by one over 1,000 keys: the median of three 1-second runs. For stale reads, six
readers ask three processes for one row, which is updated and then evicted every 150 ms. A read is
stale if it shows less than a write that was answered before it was sent. Ours pays for its count
with 110 ms in each write. BentoCache has its Redis bus, and parses in that run, because version
1.6.1 otherwise throws on another process's entry. cache-manager cannot reach another process's
memory; without its memory store it would have fewer stale reads, and no memory hit.`;

export const suite: Suite = {
  title: 'Cache',
  async run(context) {
    const rows = [];
    if (context.wants('throughput')) rows.push(...(await throughput(context)));
    if (context.wants('library')) rows.push(...(await library(context)));
    if (context.wants('freshness')) rows.push(...(await freshness(context)));
    if (context.wants('slow-redis')) rows.push(...(await slowRedis(context)));
    return { method: `${method}\n\n${slowRedisMethod}`, rows };
  },
};
