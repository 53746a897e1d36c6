import { UnusableServer, type SettingProblem } from './dialect.js';
import {
  diagnoseMysqlError,
  NO_PRIVILEGE,
  READ_ONLY,
  SMALL_PACKETS,
  STATEMENT_BINLOG,
} from './mysql-errors.js';

type Query = <Row>(sql: string, parameters?: unknown[]) => Promise<Row[]>;

/** Each server has only some of them. */
const VARIABLES = [
  'version',
  'read_only',
  'innodb_read_only',
  'transaction_read_only',
  'tx_read_only',
  'innodb_force_recovery',
  'log_bin',
  'binlog_format',
  'max_allowed_packet',
  'group_replication_group_name',
  'group_replication_consistency',
  'group_replication_member_expel_timeout',
  'group_replication_unreachable_majority_timeout',
] as const;
export type Variables = Partial<Record<(typeof VARIABLES)[number], string>>;

interface Requirement extends SettingProblem {
  isViolated: (variables: Variables) => boolean;
}

/** Only what a session cannot set for itself. The rest is in mysql-session.ts. */
const REQUIREMENTS: Requirement[] = [
  {
    // The first versions with both SKIP LOCKED and a collation that counts trailing spaces.
    isViolated: ({ version = '' }) => {
      const oldest = version.includes('MariaDB') ? '10.6' : '8.0.17';
      return version.localeCompare(oldest, 'en', { numeric: true }) < 0;
    },
    cause: 'The server is too old',
    fix: 'Upgrade to MySQL 8.4 or MariaDB 10.11',
    stopsStart: true,
  },
  {
    isViolated: (v) => Number(v.innodb_force_recovery) > 0,
    cause: 'InnoDB is in forced recovery',
    fix: 'Restart the server with innodb_force_recovery=0',
    stopsStart: true,
  },
  {
    // super_read_only turns read_only on too.
    isViolated: (v) =>
      [v.read_only, v.innodb_read_only, v.transaction_read_only, v.tx_read_only].some(
        (value = 'OFF') => value !== 'OFF',
      ),
    ...READ_ONLY,
    stopsStart: true,
  },
  {
    isViolated: (v) => v.log_bin === 'ON' && v.binlog_format === 'STATEMENT',
    ...STATEMENT_BINLOG,
    stopsStart: true,
  },
  {
    // Today's servers also stay read-only until they have caught up, but MySQL does not promise it.
    isViolated: (v) => isInGroup(v) && v.group_replication_consistency === 'EVENTUAL',
    cause: 'After a failover, the new primary may answer before it has applied every sale',
    fix: 'Set group_replication_consistency=BEFORE_ON_PRIMARY_FAILOVER on every member',
    stopsStart: false,
  },
  {
    isViolated: (v) => {
      const stepsDownAfter = Number(v.group_replication_unreachable_majority_timeout);
      const isReplacedAfter = Number(v.group_replication_member_expel_timeout);
      // 0 means never.
      return isInGroup(v) && (stepsDownAfter === 0 || stepsDownAfter >= isReplacedAfter);
    },
    cause: 'A primary that is cut off from its group would still answer after it is replaced',
    fix: 'Set group_replication_unreachable_majority_timeout above 0 and below group_replication_member_expel_timeout',
    stopsStart: false,
  },
  {
    isViolated: (v) => Number(v.max_allowed_packet) < 16 * 2 ** 20,
    ...SMALL_PACKETS,
    stopsStart: false,
  },
];

const isInGroup = (variables: Variables): boolean => !!variables.group_replication_group_name;

export function problemsWith(variables: Variables): SettingProblem[] {
  return REQUIREMENTS.filter(({ isViolated }) => isViolated(variables));
}

export async function readVariables(query: Query): Promise<Variables> {
  const rows = await query<{ Variable_name: string; Value: string }>(
    'SHOW GLOBAL VARIABLES WHERE Variable_name IN (?)',
    [VARIABLES],
  );
  return Object.fromEntries(rows.map((row) => [row.Variable_name, row.Value]));
}

/** The database may hold other people's tables too. */
const OUR_TABLES =
  /^(user|category|product|api_token|webhook|(cache|catalog|event|product|stock)_\w+)$/;

/** Migrations ask for InnoDB, but a restore or an ALTER TABLE can leave another engine. */
export async function checkEngines(query: Query): Promise<void> {
  const tables = await query<{ name: string }>(
    `SELECT table_name AS name FROM information_schema.tables
     WHERE table_schema = DATABASE() AND engine <> 'InnoDB'`,
  );
  const names = tables.map(({ name }) => name).filter((name) => OUR_TABLES.test(name));
  if (names.length === 0) return;
  throw new UnusableServer({
    cause: `Only InnoDB has the transactions and row locks that we need, unlike ${names.join(', ')}`,
    fix: `Run ${names.map((name) => `ALTER TABLE ${name} ENGINE=InnoDB`).join('; ')}`,
  });
}

const WRITES = [
  'INSERT INTO category (id) SELECT id FROM category',
  'UPDATE category SET sort = 0',
  'DELETE FROM category',
];

/** Grants can come through roles and wildcards. PREPARE has the server check them, and runs nothing. */
export async function checkPrivileges(query: Query): Promise<void> {
  for (const statement of WRITES) {
    await query('PREPARE privilege_check FROM ?', [statement]).catch((error: unknown) => {
      // A table that is locked just now is no reason not to start.
      if (diagnoseMysqlError(error) === NO_PRIVILEGE) throw error;
    });
  }
}
