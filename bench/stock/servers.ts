import { type Cluster, runCli, startMysql, startRedis } from '../../scripts/harness/index.js';
import type { Context, Row } from '../support/index.js';

export type Servers = Pick<Cluster, 'mysql' | 'redis'>;

/** With the harness's small log, InnoDB stops all writers for a checkpoint every few seconds. */
const REDO_LOG = ['--loose-innodb-log-file-size=1G', '--loose-innodb-redo-log-capacity=1G'];

/** Redis, and a database that is checked to commit durably. */
export async function startDurableServers({ own }: Context): Promise<Servers> {
  const mysql = await own(startMysql({ args: REDO_LOG }));
  const [row] = await mysql.query(
    'SELECT @@innodb_flush_log_at_trx_commit = 1 AND @@sync_binlog = 1 AND @@log_bin AS durable',
  );
  if (!row?.durable) throw new Error('The database does not commit durably');
  return { mysql, redis: await own(startRedis()) };
}

/** Fails the run if the audit fails. */
export async function audit({ env }: Cluster): Promise<Row> {
  const start = performance.now();
  const { code, output } = await runCli(['audit'], env);
  if (code !== 0) throw new Error(output);
  return {
    name: '`audit` of all that',
    value: (performance.now() - start) / 1000,
    unit: 's',
    detail: true,
  };
}
