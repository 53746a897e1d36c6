import { randomBytes } from 'node:crypto';
import { startMysql, startRedis } from '../../scripts/harness/index.js';
import type { Context, Row, Suite } from '../support/index.js';
import { exportProducts, exportsMethod } from './exports.js';
import { refusal } from './refusal.js';
import { rowLimit, rowLimitMethod } from './row-limit.js';
import type { Backend } from './shop.js';
import { speed, speedMethod } from './speed.js';

// `--only` takes parts, backends or both: `--only speed export sqlite`.

type Parts = Record<string, (context: Context, backend: Backend) => Promise<Row[]>>;

const TIMED: Parts = { speed, export: exportProducts };

/** These are about memory and take minutes, so the backends run them side by side. */
const UNTIMED: Parts = {
  'limit-dry-run': (context, backend) => rowLimit(context, backend, true),
  'limit-import': (context, backend) => rowLimit(context, backend, false),
};

const BACKENDS: Record<string, (context: Context) => Promise<Backend>> = {
  async mysql(context) {
    const [mysql, redis] = [await context.own(startMysql()), await context.own(startRedis())];
    return {
      name: mysql.flavor === 'mysql' ? 'MySQL' : 'MariaDB',
      create: async () => ({
        DATABASE_URL: await mysql.createDatabase(),
        REDIS_URL: redis.url,
        KEY_PREFIX: `${randomBytes(4).toString('hex')}:`,
      }),
    };
  },
  sqlite: async () => ({ name: 'SQLite', create: async () => ({}) }),
};

export const suite: Suite = {
  title: 'Imports and exports',
  async run(context) {
    const parts = Object.keys({ ...TIMED, ...UNTIMED }).filter(context.wants);
    const named = Object.keys(BACKENDS).filter(context.wants);
    const keys = named.length > 0 || parts.length === 0 ? named : Object.keys(BACKENDS);
    const backends = await Promise.all(keys.map((key) => BACKENDS[key]!(context)));

    async function measure(backend: Backend, group: Parts): Promise<Row[]> {
      const found: Row[] = [];
      for (const [part, run] of Object.entries(group)) {
        if (parts.length === 0 || parts.includes(part))
          found.push(...(await run(context, backend)));
      }
      return found.map((row) => ({ ...row, name: `${backend.name}: ${row.name}` }));
    }
    const rows: Row[] = [];
    for (const backend of backends) rows.push(...(await measure(backend, TIMED)));
    rows.push(...(await Promise.all(backends.map((each) => measure(each, UNTIMED)))).flat());
    if (context.wants('refusal')) rows.push(await refusal(context));
    return { method: [speedMethod, exportsMethod, rowLimitMethod].join('\n\n'), rows };
  },
};
