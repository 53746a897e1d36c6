import { Problem } from '../../platform/problem.js';
import { MAX_CHANGES, type Change, type Finding, type ImportReport } from './import.schemas.js';

/** A report lists this many warnings or errors. At this many errors, reading stops. */
export const MAX_FINDINGS = 10_000;
const MAX_SHOWN_LENGTH = 500;

/** The file cannot be imported as it is, and nothing was written. */
export class FileRefused extends Problem {
  constructor(readonly errors: Finding[]) {
    const [first] = errors;
    const others = errors.length > 1 ? ` (${errors.length} errors in all)` : '';
    const detail = `Nothing was imported. Line ${first?.line}: ${first?.message}${others}`;
    super(422, 'invalid_file', detail, { errors });
  }
}

/**
 * What is wrong with a file, by line. A warning is something that a merchant can live with. An
 * error is something that would take a guess; they are gathered so that one edit can fix them all.
 * It also gathers the changes that a dry run lists.
 */
export class Findings {
  private warnings: Finding[] = [];
  private warningCount = 0;
  private errors: Finding[] = [];
  private readonly changes: Change[] = [];
  private changesOmitted = 0;

  warn(line: number, message: string): void {
    this.warningCount++;
    // Warnings come in no order of lines, and the report lists those of the first lines.
    if (this.warnings.push({ line, message }) > 2 * MAX_FINDINGS) {
      this.warnings = byLine(this.warnings).slice(0, MAX_FINDINGS + 1);
    }
  }

  change(change: Change): void {
    if (this.changes.length === MAX_CHANGES) this.changesOmitted++;
    else this.changes.push({ ...change, from: shown(change.from), to: shown(change.to) });
  }

  error(line: number, message: string): void {
    this.errors.push({ line, message });
    if (this.errors.length < MAX_FINDINGS) return;
    throw this.refusal(line, 'There are too many errors: the rest of the file was not checked.');
  }

  /** For an error after which nothing more can be read: `throw findings.refusal(…)`. */
  refusal(line: number, message: string): FileRefused {
    return new FileRefused([...byLine(this.errors), { line, message }]);
  }

  get hasErrors(): boolean {
    return this.errors.length > 0;
  }

  refuseIfErrors(): void {
    if (this.hasErrors) throw new FileRefused(byLine(this.errors));
  }

  /** A transaction that is run again must not repeat the findings of its first run. */
  copy(): Findings {
    const copy = new Findings();
    copy.warnings = [...this.warnings];
    copy.warningCount = this.warningCount;
    copy.errors = [...this.errors];
    return copy;
  }

  listWarnings(): Finding[] {
    const all = byLine(this.warnings);
    const firstUnlisted = all[MAX_FINDINGS];
    if (!firstUnlisted) return all;
    const message = `From here on, ${this.warningCount - MAX_FINDINGS} more warnings are not listed.`;
    return [...all.slice(0, MAX_FINDINGS), { line: firstUnlisted.line, message }];
  }

  listChanges(): Pick<ImportReport, 'changes' | 'changesOmitted'> {
    return { changes: this.changes, changesOmitted: this.changesOmitted };
  }
}

/** A long value becomes the start of its text, so that a dry run's report stays small. */
function shown(value: unknown): unknown {
  const text = typeof value === 'string' ? value : JSON.stringify(value ?? null);
  return text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH)}…` : value;
}

const byLine = (findings: Finding[]): Finding[] => findings.toSorted((a, b) => a.line - b.line);

/** A value from the file, for a message: short, and with its control characters escaped. */
export function quote(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
}

export function quoteAll(values: string[]): string {
  const others = values.length > 100 ? ` and ${values.length - 100} more` : '';
  return values.slice(0, 100).map(quote).join(', ') + others;
}
