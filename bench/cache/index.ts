import type { Suite } from '../support/index.js';
import { freshness } from './freshness.js';
import { slowRedis, slowRedisMethod } from './slow-redis.js';
import { library } from './library.js';
import { throughput } from './throughput.js';

const method = `Requests a second come from wrk with 64 connections against one replica on the
database and Redis, at the default log level. The menu is generated: 1,420 categories with Chinese
names. Each figure is the median of seven 1-second runs, which alternate with the baseline's. Bare
\`node:http\` sends the same body from memory with two headers; the other baseline is the same server
doing a Redis \`GET\`, \`JSON.parse\` and \`JSON.stringify\` per request. nginx has one worker.
It sends the same bytes from a file with \`sendfile\`, or passes requests to the replica by our proxy
rules, sharing the machine's cores with it and with wrk. The times in milliseconds are
taken on three replicas with \`BINLOG=true\`, by asking each every 25 ms.

The three libraries each run as memory in front of Redis, with a life of 60 s and with parsing and
cloning turned off. BentoCache has its Redis bus, and parses only where stale reads are counted,
because version 1.6.1 otherwise throws on an entry that another process stored. cache-manager has nothing that reaches another
process's memory; without its memory store it would have fewer stale reads, and no memory hit. Hits
are awaited one by one over 1,000 keys, and each figure is the median of three 1-second runs. For
stale reads, six readers ask three processes for one row, which is updated and then evicted every
150 ms. A read is stale if it shows less than a write that was answered before it was sent. Ours
pays for its count with 110 ms in each write.`;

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
