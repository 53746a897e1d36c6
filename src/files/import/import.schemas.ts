import { z } from 'zod';

const flag = z
  .enum(['true', 'false'])
  .default('false')
  .transform((value) => value === 'true');

// Strict, because a misspelt `dryrun=true` must not import for real.
export const importQuery = z.strictObject({
  dryRun: flag.describe('Report what would change, and write nothing'),
});

export const productImportQuery = importQuery.extend({
  roundPrices: flag.describe('Round a price that has more decimals than its currency'),
});

export const categoryImportQuery = importQuery.extend({
  replace: flag.describe('Remove the categories that the file lacks'),
});

/** A dry run lists this many changes, and counts the rest. */
export const MAX_CHANGES = 1000;

const findingSchema = z.object({
  line: z.int().describe('Where the row begins, counting from 1'),
  message: z.string(),
});

const changeSchema = z.object({
  line: findingSchema.shape.line,
  action: z.enum(['create', 'update', 'remove']),
  item: z.string().describe("A product's slug, a category's path or a SKU"),
  sku: z.string().optional().describe('If the change is to one variant of a product'),
  location: z.string().optional().describe('In a stock file'),
  field: z.string().optional().describe('In an update'),
  from: z.unknown().optional(),
  to: z.unknown().optional(),
});

export const importReportSchema = z.object({
  created: z.int(),
  updated: z.int(),
  unchanged: z.int(),
  removed: z.int().optional().describe('Only with `replace=true`'),
  warnings: z.array(findingSchema),
  changes: z.array(changeSchema).optional().describe(`In a dry run: the first ${MAX_CHANGES}`),
  changesOmitted: z.int().optional().describe('In a dry run: how many more there are'),
});

export type Finding = z.output<typeof findingSchema>;
export type ImportReport = z.output<typeof importReportSchema>;
export type Change = z.output<typeof changeSchema>;
export type Counts = Pick<ImportReport, 'created' | 'updated' | 'unchanged' | 'removed'>;
export type ImportQuery = z.output<typeof importQuery>;
export type ProductImportQuery = z.output<typeof productImportQuery>;
export type CategoryImportQuery = z.output<typeof categoryImportQuery>;
