import { Problem } from '../../platform/problem.js';
import type { Finding } from './import.schemas.js';

/** A report lists this many warnings or errors. At this many errors, reading stops. */
export const MAX_FINDINGS = 10_000;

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
 */
export class Findings {
  constructor(
    private readonly warnings: Finding[] = [],
    private readonly errors: Finding[] = [],
  ) {}

  warn(line: number, message: string): void {
    this.warnings.push({ line, message });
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
    return new Findings([...this.warnings], [...this.errors]);
  }

  listWarnings(): Finding[] {
    const all = byLine(this.warnings);
    const firstUnlisted = all[MAX_FINDINGS];
    if (!firstUnlisted) return all;
    const message = `From here on, ${all.length - MAX_FINDINGS} more warnings are not listed.`;
    return [...all.slice(0, MAX_FINDINGS), { line: firstUnlisted.line, message }];
  }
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
