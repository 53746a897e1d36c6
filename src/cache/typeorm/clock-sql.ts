import { randomInt } from 'node:crypto';
import type { DataSource, EntityManager } from 'typeorm';
import { CHECKSUM_MODULUS, type Poll } from '../clock/clock-store.js';
import { CacheMisuseError } from '../errors.js';

// Every value in this file is an integer of our own, so it is written into the statement: the
// drivers do not agree on placeholders.

export type Family = 'mysql' | 'postgres' | 'sqlite';

const FAMILIES: Record<string, Family> = {
  mysql: 'mysql',
  mariadb: 'mysql',
  postgres: 'postgres',
  'better-sqlite3': 'sqlite',
};

const CHECKSUM_ROW = -1;
const MAX_STEP = 4096;

/** Some drivers give a BIGINT as a string. */
export interface PollRow {
  bucket: number | string;
  v: number | string;
}

export function familyOf({ options: { type } }: DataSource): Family {
  const family = FAMILIES[type];
  if (family) return family;
  throw new CacheMisuseError(`The cache runs on ${Object.keys(FAMILIES).join(', ')}, not ${type}`);
}

/** The lock on the clock's one row is held until the commit, so version order is commit order. */
export async function advanceClock(
  tx: EntityManager,
  family: Family,
  buckets: readonly number[],
): Promise<void> {
  // After a restore, the versions of the lost writes must not be given out again. Following the
  // wall clock sees to that, and a random step does when the versions are ahead of the wall clock.
  const now = Date.now() * 1000;
  const step = randomInt(1, MAX_STEP);
  await tx.query(
    `UPDATE cache_clock SET v = CASE WHEN v < ${now} THEN ${now} ELSE v + ${step} END`,
  );
  const [clock] = await tx.query<{ v: number | string }[]>('SELECT v FROM cache_clock');
  if (!clock) throw new CacheMisuseError('cache_clock is empty: run CacheClockMigration');
  const version = Number(clock.v);
  const rows = buckets.map((bucket) => `(${bucket}, ${version})`).join();
  const orUpdate =
    family === 'mysql' ? 'ON DUPLICATE KEY UPDATE' : 'ON CONFLICT (bucket) DO UPDATE SET';
  await tx.query(`INSERT INTO cache_tag (bucket, v) VALUES ${rows} ${orUpdate} v = ${version}`);
}

/** One statement, so that the changes and the checksum come from one snapshot. */
export function pollSql(after: number, withChecksum: boolean): string {
  const changes = `SELECT bucket, v FROM cache_tag WHERE v > ${after}`;
  const checksum = `SELECT ${CHECKSUM_ROW}, COALESCE(SUM(v % ${CHECKSUM_MODULUS}), 0) FROM cache_tag`;
  return withChecksum ? `${changes} UNION ALL ${checksum}` : changes;
}

export function toPoll(rows: PollRow[]): Poll {
  const poll: Poll = { changes: [] };
  for (const row of rows) {
    const [bucket, version] = [Number(row.bucket), Number(row.v)];
    if (bucket === CHECKSUM_ROW) poll.checksum = version;
    else poll.changes.push({ bucket, version });
  }
  return poll;
}
