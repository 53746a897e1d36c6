import { categoryId } from '../../../catalog/categories/category.schemas.js';
import { linesOf, MAX_ROWS, oneLine, TOO_MANY_ROWS } from '../../reading/text.js';
import { quote, type Findings } from '../findings.js';
import { pace } from '../../pace.js';
import { PathEntries, type Entry } from './entries.js';

/** More than ten names of 255 characters can fill. */
const MAX_LINE_BYTES = 16 * 1024;
const MAX_TITLE_LINES = 3;

/** Google's `1 - Path`, also with the dash that a word processor makes of it, a colon or a tab. */
const INTEGER_ID = /^'?(\d+)(?:\s+[-–—]\s+|\s*:\s+| *\t\s*)/;
/** Shopify's `gid://shopify/TaxonomyCategory/aa-1   : Path`, and its short form `aa-1 : Path`. */
const TEXT_ID = /^(?:gid:\/\/\S+|[a-z]{2}(?:-\d+)*)\s+:\s+/;
const COMMENT = /^(#(?!\d)|```)/;
const INDENT = /^"?(\t|\s\s|[,;])/;
const HEADING = /^(path|name|category|categories)$/i;
/** Names have a space after their commas. Rows, and JSON, mostly do not. */
const TABLE_ROW = /\t|[;|]\S|\D,\S|,[^\s\d]|^\d+[,;] |^[[{<]/;

interface PathLine {
  line: number;
  path: string;
  id?: string;
  /** Whether an id of either kind stands before the path. */
  keyed: boolean;
  indented: boolean;
  isAfterGap: boolean;
}

/** Reads one path a line, as Google and Shopify publish their taxonomies. */
export async function readPathList(text: Buffer, findings: Findings): Promise<Entry[]> {
  const all = await readLines(text, findings);
  const lines = withoutTitle(all, findings);
  if (lines.length === 0) throw findings.refusal(1, 'The file holds no categories.');
  refuseOtherShapes(lines, findings);
  reportStrayIds(all, findings);
  warnOfLoneRoot(lines, findings);
  const paths = new PathEntries(findings);
  for (const { line, path, id } of lines) {
    if (id && !categoryId.safeParse(Number(id)).success) {
      findings.error(line, `The id ${quote(id)} must be above 0, with up to 15 digits.`);
    }
    paths.list(oneLine(path), { line, id: id ? Number(id) : undefined });
    await pace();
  }
  return paths.entries;
}

async function readLines(text: Buffer, findings: Findings): Promise<PathLine[]> {
  const lines: PathLine[] = [];
  for (const { number: line, bytes } of linesOf(text)) {
    if (line > MAX_ROWS) throw findings.refusal(line, TOO_MANY_ROWS);
    if (bytes.length > MAX_LINE_BYTES) throw findings.refusal(line, 'This is too long for a path.');
    await pace();
    const raw = bytes.toString();
    const content = unwrapCell(raw);
    if (!content || COMMENT.test(content)) continue;
    const [prefix = '', id] = INTEGER_ID.exec(content) ?? TEXT_ID.exec(content) ?? [];
    const path = content.slice(prefix.length);
    const isAfterGap = line > (lines.at(-1)?.line ?? 0) + 1;
    lines.push({ line, path, id, keyed: prefix !== '', indented: INDENT.test(raw), isAfterGap });
  }
  return lines;
}

/** A spreadsheet saves each line as a cell: quoted if it has a comma, maybe with empty neighbours. */
function unwrapCell(line: string): string {
  const cell = line.replace(/(?<![\s,;])[\s,;]+$/, '').trim();
  const quoted = /^"((?:[^"]|"")*)"$/.exec(cell)?.[1];
  return quoted?.replaceAll('""', '"').trim() ?? cell;
}

/** Drops a column heading, or a title: the lines above a list of ids, or above an empty line. */
function withoutTitle(lines: PathLine[], findings: Findings): PathLine[] {
  const firstKeyed = lines.findIndex(({ keyed }) => keyed);
  const isKeyedList = firstKeyed >= 0 && lines.slice(firstKeyed).every(({ keyed }) => keyed);
  const start = isKeyedList ? firstKeyed : titleLength(lines);
  const roots = new Set(start > 0 ? lines.slice(start).map(rootOf) : []);
  return lines.filter((line, index) => {
    const isTitle = index < start && !line.path.includes('>') && !roots.has(line.path);
    if (isTitle) findings.warn(line.line, `Skipped ${quote(line.path)} as a title.`);
    return !isTitle;
  });
}

/** Without ids, any line could be a root. A title is set apart from paths that follow with no gap. */
function titleLength(lines: PathLine[]): number {
  const firstPath = lines.findIndex(({ path }) => path.includes('>'));
  const top = lines.slice(0, Math.max(firstPath, 1));
  const heading = top.slice(0, MAX_TITLE_LINES + 1).findIndex(({ path }) => HEADING.test(path));
  if (heading === 0 || (heading > 0 && firstPath > 0)) return heading + 1;
  if (firstPath < 0) return 0;
  const gaps = lines.flatMap(({ isAfterGap }, at) => (at > 0 && isAfterGap ? at : []));
  const last = gaps.at(-1) ?? Number(lines[0]!.path.endsWith(':'));
  return last <= Math.min(firstPath, MAX_TITLE_LINES) ? last : 0;
}

/** What is left may still begin with a title, so its first line gets a warning if it looks like one. */
function warnOfLoneRoot([first, ...rest]: PathLine[], findings: Findings): void {
  if (first!.keyed || first!.path.includes('>') || rest.length === 0) return;
  const parents = new Set(rest.filter(({ path }) => path.includes('>')).map(rootOf));
  if (parents.has(first!.path) || !rest.every((line) => parents.has(rootOf(line)))) return;
  const message = `${quote(first!.path)} is imported as a category. If it is a title, put # before it.`;
  findings.warn(first!.line, message);
}

const rootOf = ({ path }: PathLine): string => path.split('>', 1)[0]!.trim();

/** Any text is a list of roots, so an outline or a CSV with unknown headings must not pass for one. */
function refuseOtherShapes(lines: PathLine[], findings: Findings): void {
  const first = lines[0]!;
  const nested = lines.find(({ indented }) => indented);
  if (nested && !first.indented && !lines.some(({ path }) => path.includes('>'))) {
    const message = 'Indenting does not make a subcategory. Write each line as "Parent > Child".';
    throw findings.refusal(nested.line, message);
  }
  if (lines.filter(({ path }) => TABLE_ROW.test(path)).length * 2 > lines.length) {
    const remedy = 'Give it a header with "id", "name" and "parent_id", or with "path".';
    throw findings.refusal(
      first.line,
      `This is neither a list of paths nor a known table. ${remedy}`,
    );
  }
}

/** Among lines with no ids, `3 - 6 Months` may be a name, and must not rename category 3. */
function reportStrayIds(lines: PathLine[], findings: Findings): void {
  const numbered = lines.filter(({ id }) => id);
  if (numbered.length * 2 >= lines.length) return;
  for (const { line, id } of numbered) {
    const remedy = 'Give every line an id, or use a table with the columns "id" and "path".';
    findings.error(line, `${id} could be an id or the start of a name. ${remedy}`);
  }
}
