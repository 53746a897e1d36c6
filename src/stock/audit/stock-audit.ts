import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../../platform/database/database.js';
import { CHECKS, type Check, type Sum } from './checks.js';

const PAGE_SIZE = 2000;
/** One SKU's ledger is added up in one statement, and can have many millions of rows. */
const PAGE_TIMEOUT_MS = 3_600_000;

/** How a finding names each key. */
const KEY_NAMES: Record<string, string> = { sku: 'SKU', sale_id: 'flash sale' };

/** The SKUs of one page. */
interface Range {
  condition: string;
  values: string[];
}

interface AuditReport {
  skus: number;
  /** One sentence for each quantity that is wrong. */
  findings: string[];
}

/** Runs the {@link CHECKS} on every SKU. */
@Injectable()
export class StockAudit {
  constructor(private readonly database: Database) {}

  /** Each page is one snapshot and takes no lock, so it is exact while sales go on. */
  async run(): Promise<AuditReport> {
    const report: AuditReport = { skus: 0, findings: [] };
    let after: string | undefined = '';
    do {
      const from: string = after;
      after = await this.database.snapshot((db) => auditPage(db, from, report), {
        timeoutMs: PAGE_TIMEOUT_MS,
      });
    } while (after !== undefined);
    return report;
  }
}

/** Returns the page's last SKU, unless it is the last page. */
async function auditPage(
  db: EntityManager,
  after: string,
  report: AuditReport,
): Promise<string | undefined> {
  const items = await db.query<{ sku: string }[]>(
    `SELECT sku FROM stock_item WHERE sku > ? ORDER BY sku LIMIT ${PAGE_SIZE}`,
    [after],
  );
  // The pages' ranges leave no gap, so the ledger of a row that was deleted is found too.
  const last = items[PAGE_SIZE - 1]?.sku;
  const range =
    last === undefined
      ? { condition: 'sku > ?', values: [after] }
      : { condition: 'sku > ? AND sku <= ?', values: [after, last] };
  const known = new Set(items.map(({ sku }) => sku));
  const lost = new Set<string>();
  for (const check of CHECKS) {
    for (const row of await findDifferences(db, check, range)) {
      if (known.has(row.sku)) report.findings.push(...describe(check, row));
      else lost.add(row.sku);
    }
  }
  for (const sku of lost) {
    report.findings.push(
      `SKU ${JSON.stringify(sku)} has movements or reservations, but no row in stock_item.`,
    );
  }
  report.skus += items.length;
  return last;
}

/** The check's keys, and for each figure `kept0` and `expected0`, `kept1` and `expected1`, … */
type Difference = { sku: string } & Record<string, string | number>;

/** The database compares the sums, so that a sale's many customers are never all in memory. */
function findDifferences(db: EntityManager, check: Check, range: Range): Promise<Difference[]> {
  const keys = check.keys.join();
  const eachFigure = (sql: (at: number) => string): string[] =>
    check.figures.map((_, at) => sql(at));
  const select = ({ from, where = '1 = 1', figures }: Sum, side: string, other: string): string => {
    const sums = eachFigure((at) => `SUM(${figures[at]}) AS ${side}${at}`);
    const zeros = eachFigure((at) => `0 AS ${other}${at}`);
    const columns = side === 'kept' ? [...sums, ...zeros] : [...zeros, ...sums];
    return `SELECT ${keys}, ${columns.join()} FROM ${from}
      WHERE ${where} AND ${range.condition} GROUP BY ${keys}`;
  };
  const sums = eachFigure(
    (at) => `SUM(kept${at}) AS kept${at}, SUM(expected${at}) AS expected${at}`,
  );
  const differs = eachFigure((at) => `kept${at} ${check.atMost ? '>' : '<>'} expected${at}`);
  return db.query(
    `SELECT * FROM (SELECT ${keys}, ${sums.join()} FROM (
        ${select(check.kept, 'kept', 'expected')} UNION ALL ${select(check.expected, 'expected', 'kept')}
      ) AS sides GROUP BY ${keys}) AS sums WHERE ${differs.join(' OR ')} ORDER BY ${keys}`,
    [...range.values, ...range.values],
  );
}

function describe({ keys, figures, source }: Check, row: Difference): string[] {
  const subject = keys
    .map((key) => `${KEY_NAMES[key] ?? key} ${JSON.stringify(row[key])}`)
    .join(', ');
  return figures.flatMap((figure, at) => {
    const [kept, expected] = [row[`kept${at}`], row[`expected${at}`]];
    return kept === expected ? [] : `${subject}: ${figure} is ${kept}, ${source} ${expected}.`;
  });
}
