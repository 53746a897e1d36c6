import type { EntityManager } from 'typeorm';
import type { CatalogEvent } from '../../catalog/catalog-editor.js';
import type { Findings } from './findings.js';
import type { Counts } from './import.schemas.js';

/** What a file would change. A dry run is a plan that is never written. */
export interface Plan {
  counts: Counts;
  /** Returns an event for each thing that it changed. */
  write(tx: EntityManager, actor: string | null): Promise<CatalogEvent[]>;
}

export interface Progress {
  stage: 'reading' | 'comparing' | 'writing';
  /** Products so far, and in all. Categories go in one step. */
  done?: number;
  total?: number;
}

export type OnProgress = (progress: Progress) => void;

/** Compares a file that was read with the catalog as it is now. It only reads. */
export type Planner = (findings: Findings, onProgress: OnProgress) => Promise<Plan>;

export interface ReadOptions {
  /** The plan will not be written. */
  dryRun?: boolean;
  /** For categories: remove those that the file lacks. */
  replace?: boolean;
  /** For products: round a price that has more decimals than its currency. */
  roundPrices?: boolean;
}

/** Reads one kind of file. */
export interface Importer {
  read(text: Buffer, findings: Findings, options: ReadOptions): Promise<Planner>;
}
