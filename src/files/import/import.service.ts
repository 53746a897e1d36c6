import { Inject, Injectable } from '@nestjs/common';
import { LockBusyError, LockError, LockService } from '../../lock/index.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { Problem } from '../../platform/problem.js';
import { CatalogEditor } from '../../catalog/catalog-editor.js';
import { CategoryImporter } from './categories/category-importer.js';
import { isEmptyExport, type FileKind } from '../own-columns.js';
import { plainText } from '../reading/text.js';
import { Findings } from './findings.js';
import type { ImportReport } from './import.schemas.js';
import type { Importer, OnProgress, Planner, ReadOptions } from './plan.js';
import { ProductImporter } from './products/product-importer.js';
import { StockImporter } from './stock/stock-importer.js';

/** Long enough to queue behind a small import, and short enough to be told of a large one. */
const TURN_WAIT_MS = 4000;
const TRANSACTION_LIMIT_MS = 600_000;

const NOTHING_TO_IMPORT: ImportReport = {
  created: 0,
  updated: 0,
  unchanged: 0,
  warnings: [{ line: 1, message: 'This export has no rows, so nothing changes.' }],
};

export interface ImportOptions extends ReadOptions {
  /** A label that `TextDecoder` knows. The default is UTF-8. */
  encoding?: string;
  onProgress?: OnProgress;
  actor?: string | null;
}

/** Imports a file: all or nothing, and one at a time. */
@Injectable()
export class ImportService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly locks: LockService,
    private readonly editor: CatalogEditor,
    private readonly categories: CategoryImporter,
    private readonly products: ProductImporter,
    private readonly stock: StockImporter,
  ) {}

  import(kind: FileKind, file: Buffer, options: ImportOptions = {}): Promise<ImportReport> {
    const { dryRun = false, encoding, onProgress = () => undefined, actor = null } = options;
    return this.inTurn(async () => {
      // Parsed before the transaction, which then holds its locks for no longer than it must.
      onProgress({ stage: 'reading' });
      const findings = new Findings();
      const text = await plainText(file, findings, encoding);
      // With `replace`, a file that was cut off below its header must not remove every category.
      if (isEmptyExport(kind, text) && !options.replace) return NOTHING_TO_IMPORT;
      const importer: Importer = this[kind];
      const planner = await importer.read(text, findings, options);
      onProgress({ stage: 'comparing' });
      if (!dryRun && !findings.hasErrors) return this.commit(planner, findings, onProgress, actor);

      // A file with errors is compared too, so that those that depend on the catalog come with them.
      const { counts } = await planner(findings, onProgress);
      findings.refuseIfErrors();
      return { ...counts, warnings: findings.listWarnings(), ...findings.listChanges() };
    });
  }

  private commit(
    planner: Planner,
    ofFile: Findings,
    onProgress: OnProgress,
    actor: string | null,
  ): Promise<ImportReport> {
    return this.editor.edit(
      actor,
      async (tx) => {
        const findings = ofFile.copy();
        const plan = await planner(findings, onProgress);
        findings.refuseIfErrors();
        onProgress({ stage: 'writing' });
        const events = await plan.write(tx, actor);
        return { result: { ...plan.counts, warnings: findings.listWarnings() }, events };
      },
      { timeoutMs: TRANSACTION_LIMIT_MS },
    );
  }

  /**
   * The mutex spares a second import its parsing, and gives it a clear answer. What keeps two from
   * mixing is the catalog's guard row, so an import goes on when Redis is away or the lock is lost.
   */
  private async inTurn<T>(work: () => Promise<T>): Promise<T> {
    const options = { waitMs: TURN_WAIT_MS, watchdogMs: this.settings.LOCK_LEASE_MS };
    let running: Promise<T> | undefined;
    try {
      return await this.locks.withLock('import', options, () => (running = work()));
    } catch (error) {
      if (error instanceof LockBusyError) {
        throw new Problem(409, 'import_running', 'Another import is running. Try again after it.');
      }
      if (error instanceof LockError) return running ?? work();
      throw error;
    }
  }
}
