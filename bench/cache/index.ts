import type { Suite } from '../support/index.js';
import { freshness } from './freshness.js';
import { slowRedis, slowRedisMethod } from './slow-redis.js';
import { throughput } from './throughput.js';

const method = `Requests a second come from wrk with 64 connections against one replica on the
database and Redis, at the default log level. The menu is generated: 1,420 categories with Chinese
names. Each figure is the median of three 3-second runs, which alternate with the baseline's. Bare
\`node:http\` sends the same body from memory with two headers; the other baseline is the same server
doing a Redis \`GET\`, \`JSON.parse\` and \`JSON.stringify\` per request. nginx has one worker.
It sends the same bytes from a file with \`sendfile\`, or passes requests to the replica by our proxy
rules, sharing the machine's cores with it and with wrk. The times in milliseconds are
taken on three replicas with \`BINLOG=true\`, by asking each every 25 ms.`;

export const suite: Suite = {
  title: 'Cache',
  async run(context) {
    const rows = [];
    if (context.wants('throughput')) rows.push(...(await throughput(context)));
    if (context.wants('freshness')) rows.push(...(await freshness(context)));
    if (context.wants('slow-redis')) rows.push(...(await slowRedis(context)));
    return { method: `${method}\n\n${slowRedisMethod}`, rows };
  },
};
