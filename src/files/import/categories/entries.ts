import { name as nameSchema } from '../../../platform/schemas.js';
import { MAX_DEPTH } from '../../../catalog/categories/tree-rules.js';
import { quote, type Findings } from '../findings.js';

export const MAX_CATEGORIES = 100_000;
export const TOO_MANY_CATEGORIES = 'A file may name 100,000 categories at most.';

/** A category as a file gives it. What the file leaves out stays as it is. */
export interface Entry {
  line: number;
  name: string;
  /** Another entry, the id of a category that the file lacks, or null for a root. */
  parent: Entry | number | null;
  /** Without one, the entry is matched by its name and parent. */
  id?: number;
  sort?: number;
  visible?: boolean;
  /** It has no row of its own: it is only a step in a path. */
  implied?: boolean;
}

type Details = Pick<Entry, 'line' | 'id' | 'sort' | 'visible'>;

/** Turns paths such as `A > B`, in any order, into entries. */
export class PathEntries {
  readonly entries: Entry[] = [];
  private readonly children = new Map<Entry | null, Map<string, Entry>>();

  constructor(private readonly findings: Findings) {}

  /** The entry at the end of the path, with one for each step. None if the path is bad. */
  private reach(path: string, line: number): Entry | undefined {
    const names = path.split('>', MAX_DEPTH + 1).map((name) => name.trim());
    if (names.length > MAX_DEPTH) {
      return void this.findings.error(line, `${quote(path)} is deeper than ${MAX_DEPTH} levels.`);
    }
    let entry: Entry | undefined;
    for (const name of names) {
      const parent: Entry | null = entry ?? null;
      entry = this.children.get(parent)?.get(name);
      if (entry) continue;
      const fault = nameSchema.safeParse(name).error?.issues[0]?.message;
      if (fault) return void this.findings.error(line, `A name in ${quote(path)} ${fault}.`);
      entry = this.add({ line, name, parent, implied: true });
      this.children.set(
        parent,
        (this.children.get(parent) ?? new Map<string, Entry>()).set(name, entry),
      );
    }
    return entry;
  }

  /** Takes in a row whose subject is this path. */
  list(path: string, details: Details): void {
    const entry = this.reach(path, details.line);
    if (!entry) return;
    if (entry.implied) return void Object.assign(entry, details, { implied: false });

    const repeat = `${quote(path)} is also on line ${entry.line}.`;
    if (entry.id === undefined || details.id === undefined || entry.id === details.id) {
      entry.id ??= details.id;
      return this.findings.warn(details.line, `${repeat} It is imported once.`);
    }
    this.findings.warn(details.line, `${repeat} Both ids are kept; children go to the lower one.`);
    const twin = this.add({ ...entry });
    Object.assign(details.id < entry.id ? entry : twin, details);
  }

  private add(entry: Entry): Entry {
    if (this.entries.push(entry) <= MAX_CATEGORIES) return entry;
    throw this.findings.refusal(entry.line, TOO_MANY_CATEGORIES);
  }
}

/** For messages about an entry that came from a path. */
export function pathOf({ name, parent }: Entry): string {
  return parent && typeof parent === 'object' ? `${pathOf(parent)} > ${name}` : name;
}
