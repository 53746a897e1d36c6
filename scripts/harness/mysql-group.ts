import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type MysqlServer, startMysql } from './mysql.js';
import { inProject } from './paths.js';
import { freePort, LOOPBACK } from './ports.js';
import { run } from './process.js';
import { SEARCH_PATH } from './programs.js';

export interface MysqlGroup {
  /** The first is the primary at the start. */
  members: MysqlServer[];
  /** The URL of an empty database, with a login that works on every member. */
  databaseUrl(port: number): string;
  /** The primary, as `member` sees it. */
  primarySeenBy(member: MysqlServer): Promise<MysqlServer | undefined>;
  stop(): Promise<void>;
}

/** MariaDB has no group replication, and installs a `mysqld` too. */
async function findMysql(): Promise<string> {
  for (const binary of SEARCH_PATH.map((folder) => join(folder, 'mysqld')).filter(existsSync)) {
    if (!/mariadb/i.test(await run(binary, ['--version']))) return binary;
  }
  const install = 'micromamba create -y -p ./.servers -c conda-forge mysql-server=8.4';
  throw new Error(`A replication group needs MySQL 8.4 on PATH. Or run: ${install}`);
}

/** The settings that the operations page tells people to use, as arguments. */
function shippedSettings(): string[] {
  const file = readFileSync(inProject('deploy/mysql/group.cnf'), 'utf8');
  return [...file.matchAll(/^(\w+) = (\S+)/gm)].map(([, name, value]) => `--${name}=${value}`);
}

/** Three MySQL servers in a replication group with one primary. */
export async function startMysqlGroup(): Promise<MysqlGroup> {
  const binary = await findMysql();
  const password = randomBytes(12).toString('hex');
  const ports = await Promise.all([freePort(), freePort(), freePort()]);
  const addresses = ports.map((port) => `${LOOPBACK}:${port}`);
  const shared = [
    ...shippedSettings(),
    // The group does not exist yet.
    '--group_replication_start_on_boot=OFF',
    `--group_replication_group_name=${randomUUID()}`,
    `--group_replication_group_seeds=${addresses.join()}`,
    `--group_replication_ip_allowlist=${LOOPBACK}`,
    '--group_replication_recovery_get_public_key=ON',
    `--report-host=${LOOPBACK}`,
    '--performance-schema=ON',
  ];
  const starts = addresses.map((address, index) => {
    const own = [`--server-id=${index + 1}`, `--group_replication_local_address=${address}`];
    return startMysql({ binary, args: [...shared, ...own] });
  });
  const stop = async (): Promise<void> => {
    await Promise.allSettled(starts.map(async (start) => (await start).stop()));
  };

  try {
    const members = await Promise.all(starts);
    for (const member of members) {
      // A member with transactions of its own in its log may not join.
      await member.query(
        `CREATE DATABASE shop; CREATE USER shop IDENTIFIED BY ?; GRANT ALL ON shop.* TO shop;
         GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO shop; RESET BINARY LOGS AND GTIDS`,
        [password],
      );
    }
    for (const [index, member] of members.entries()) await joinGroup(member, password, index === 0);
    return {
      members,
      databaseUrl: (port) => `mysql://shop:${password}@${LOOPBACK}:${port}/shop`,
      async primarySeenBy(member) {
        const [primary] = await member.query(
          `SELECT member_port AS port FROM performance_schema.replication_group_members
           WHERE member_role = 'PRIMARY'`,
        );
        return members.find(({ port }) => port === primary?.port);
      },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function joinGroup(member: MysqlServer, password: string, isFirst: boolean): Promise<void> {
  await member.query(
    `SET GLOBAL group_replication_bootstrap_group = ?;
     START GROUP_REPLICATION USER = 'shop', PASSWORD = ?;
     SET GLOBAL group_replication_bootstrap_group = OFF`,
    [isFirst, password],
  );
  await member.waitUntil(async () => {
    const [self] = await member.query(
      `SELECT member_state AS state FROM performance_schema.replication_group_members
       WHERE member_id = @@server_uuid`,
    );
    return self?.state === 'ONLINE';
  });
}
