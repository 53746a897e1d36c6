import { z } from 'zod';

const flag = z
  .enum(['true', 'false'])
  .default('false')
  .transform((value) => value === 'true');

// Strict, because a misspelt `dryrun=true` must not import for real.
export const productImportQuery = z.strictObject({
  dryRun: flag.describe('Check and count, and write nothing'),
});

export const categoryImportQuery = productImportQuery.extend({
  replace: flag.describe('Remove the categories that the file lacks'),
});

const findingSchema = z.object({
  line: z.int().describe('Where the row begins, counting from 1'),
  message: z.string(),
});

export const importReportSchema = z.object({
  created: z.int(),
  updated: z.int(),
  unchanged: z.int(),
  removed: z.int().optional().describe('Only with `replace=true`'),
  warnings: z.array(findingSchema),
});

export type Finding = z.output<typeof findingSchema>;
export type ImportReport = z.output<typeof importReportSchema>;
export type Counts = Omit<ImportReport, 'warnings'>;
export type ProductImportQuery = z.output<typeof productImportQuery>;
export type CategoryImportQuery = z.output<typeof categoryImportQuery>;
