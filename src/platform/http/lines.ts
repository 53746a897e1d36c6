import { z } from 'zod';

// For requests that have a list of `items`, each about one SKU.

export const onError = z
  .enum(['fail', 'skip'])
  .describe('`fail`, the default: one bad line refuses all. `skip`: the good lines are applied.');
export type OnError = z.output<typeof onError>;

export const lineErrorSchema = z
  .object({
    sku: z.string().nullable().describe('Null if the line has none'),
    code: z.string(),
    detail: z.string(),
  })
  .meta({ id: 'LineError' });
export type LineError = z.output<typeof lineErrorSchema>;

/** A line that is wrong in itself. */
export interface MalformedLine {
  sku: string | null;
  /** In the request, such as `['items', 3, 'price']`. */
  path: PropertyKey[];
  message: string;
}

export function toLineError({ sku, path, message }: MalformedLine): LineError {
  return { sku, code: 'invalid_request', detail: `${path.join('.')}: ${message}` };
}

export interface CheckedLines<Line> {
  /** By their index in the request. No two have the same key. */
  valid: Map<number, Line>;
  malformed: MalformedLine[];
}

/** A list in which a malformed line, or one that repeats a key, is set aside and fails no other. */
export function checkedLines<Line extends { sku: string }>(
  line: z.ZodType<Line>,
  max: number,
  keyOf: (line: Line) => string = ({ sku }) => sku,
): z.ZodType<CheckedLines<Line>> {
  const error = `must have 1 to ${max} lines`;
  // The list takes anything, so the OpenAPI document is told what a line should be.
  const described = z
    .unknown()
    .meta({ ...z.toJSONSchema(line, { io: 'input' }), $schema: undefined });
  const list = z.array(line);
  return z
    .array(described)
    .min(1, error)
    .max(max, error)
    .transform((given) => checkLines(list, given, keyOf));
}

type Issue = z.core.$ZodIssue;

function checkLines<Line extends { sku: string }>(
  list: z.ZodType<Line[]>,
  given: unknown[],
  keyOf: (line: Line) => string,
): CheckedLines<Line> {
  // As one list, and again without the bad lines: thousands of failed parses would be slow.
  const parsed = list.safeParse(given);
  const issues = new Map<unknown, Issue>();
  for (const issue of parsed.error?.issues ?? []) {
    if (!issues.has(issue.path[0])) issues.set(issue.path[0], issue);
  }
  const lines = (parsed.data ?? list.parse(given.filter((_, at) => !issues.has(at)))).values();

  const checked: CheckedLines<Line> = { valid: new Map(), malformed: [] };
  const seen = new Set<string | null>();
  for (const [at, raw] of given.entries()) {
    const sku = skuOf(raw);
    const line = issues.has(at) ? undefined : lines.next().value;
    const key = line ? keyOf(line) : sku;
    if (line && !seen.has(key)) {
      checked.valid.set(at, line);
    } else {
      const { path, message } = issues.get(at) ?? { path: [at, 'sku'], message: 'is repeated' };
      checked.malformed.push({ sku, path: ['items', ...path], message });
    }
    seen.add(key);
  }
  return checked;
}

function skuOf(line: unknown): string | null {
  const sku = (line as { sku?: unknown } | null)?.sku;
  return typeof sku === 'string' ? sku : null;
}
