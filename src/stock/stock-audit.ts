import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../platform/database/database.js';
import { whereGiven } from './store/where-given.js';

const PAGE_SIZE = 2000;
/** One SKU's ledger is added up in one statement, and can have many millions of rows. */
const PAGE_TIMEOUT_MS = 3_600_000;

interface Quantities {
  sku: string;
  onHand: number;
  reserved: number;
}

export interface AuditReport {
  skus: number;
  /** One sentence for each quantity that is wrong. */
  findings: string[];
}

/** Checks that every SKU's quantities equal its ledger and its held reservations. */
@Injectable()
export class StockAudit {
  constructor(private readonly database: Database) {}

  /** Each page is one snapshot and takes no lock, so it is exact while sales go on. */
  async run(): Promise<AuditReport> {
    const report: AuditReport = { skus: 0, findings: [] };
    let after: string | undefined;
    do {
      after = await this.database.snapshot((db) => auditPage(db, after, report), {
        timeoutMs: PAGE_TIMEOUT_MS,
      });
    } while (after !== undefined);
    return report;
  }
}

/** Returns the page's last SKU, unless it is the last page. */
async function auditPage(
  db: EntityManager,
  after: string | undefined,
  report: AuditReport,
): Promise<string | undefined> {
  const select = async (sql: (where: string) => string, last?: string): Promise<Quantities[]> => {
    const [where, parameters] = whereGiven({ 'sku > ?': after, 'sku <= ?': last });
    return db.query(sql(where), parameters);
  };
  const items = await select(
    (where) => `SELECT sku, on_hand AS onHand, reserved FROM stock_item ${where}
      ORDER BY sku LIMIT ${PAGE_SIZE}`,
  );
  // The pages' ranges leave no gap, so the ledger of a row that was deleted is found too.
  const last = items[PAGE_SIZE - 1]?.sku;
  const ledger = await select(
    (where) => `SELECT sku, SUM(on_hand_delta) AS onHand, SUM(reserved_delta) AS reserved
      FROM stock_movement ${where} GROUP BY sku`,
    last,
  );
  const holds = await select(
    (where) => `SELECT sku, 0 AS onHand, SUM(held) AS reserved FROM stock_reservation
      JOIN stock_reservation_line ON reservation_id = id AND status = 'held' ${where} GROUP BY sku`,
    last,
  );
  report.skus += items.length;
  for (const finding of compare(items, ledger, holds)) report.findings.push(finding);
  return last;
}

function* compare(...sources: [Quantities[], Quantities[], Quantities[]]): Generator<string> {
  const [items, ledger, holds] = sources.map((rows) => new Map(rows.map((row) => [row.sku, row])));
  for (const sku of new Set(sources.flat().map((row) => row.sku))) {
    const name = `SKU ${JSON.stringify(sku)}`;
    const item = items!.get(sku);
    if (!item) {
      yield `${name} has movements or reservations, but no row in stock_item.`;
      continue;
    }
    for (const field of ['onHand', 'reserved'] as const) {
      const sum = ledger!.get(sku)?.[field] ?? 0;
      if (sum !== item[field]) yield `${name}: ${field} is ${item[field]}, its ledger says ${sum}.`;
    }
    const held = holds!.get(sku)?.reserved ?? 0;
    if (held !== item.reserved) {
      yield `${name}: reserved is ${item.reserved}, its reservations hold ${held}.`;
    }
  }
}
