import { randomBytes } from 'node:crypto';
import { startMysql, startRedis } from '../../scripts/harness/index.js';
import type { Context, Row, Suite } from '../support/index.js';
import { exportProducts, exportsMethod } from './exports.js';
import { refusal } from './refusal.js';
import { rowLimit, rowLimitMethod } from './row-limit.js';
import type { Backend } from './shop.js';
import { speed, speedMethod } from './speed.js';

// `--only` takes parts, backends or both: `--only speed export sqlite`.

const PARTS: Record<string, (context: Context, backend: Backend) => Promise<Row[]>> = {
  speed,
  'limit-dry-run': (context, backend) => rowLimit(context, backend, true),
  'limit-import': (context, backend) => rowLimit(context, backend, false),
  export: exportProducts,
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
    const parts = Object.keys(PARTS).filter(context.wants);
    const backends = Object.keys(BACKENDS).filter(context.wants);
    const rows: Row[] = [];
    for (const [key, start] of Object.entries(BACKENDS)) {
      if (backends.length > 0 ? !backends.includes(key) : parts.length === 0) continue;
      const backend = await start(context);
      for (const part of parts.length > 0 ? parts : Object.keys(PARTS)) {
        const found = await PARTS[part]!(context, backend);
        rows.push(...found.map((row) => ({ ...row, name: `${backend.name}: ${row.name}` })));
      }
    }
    if (context.wants('refusal')) rows.push(await refusal(context));
    return { method: [speedMethod, rowLimitMethod, exportsMethod].join('\n\n'), rows };
  },
};
