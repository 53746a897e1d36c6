import { z } from 'zod';
import { pageQuery } from '../../../platform/pagination.js';
import { idParam, MAX_NAME_LENGTH, repeatable, text } from '../../../platform/schemas.js';
import { sku } from '../../../stock/index.js';
import { searchWords } from './filters.js';

const MAX_WORDS = 32;
const MAX_SKUS = 200;

export const listQuery = pageQuery.extend({
  categoryId: idParam.optional().describe('In this category, or any below it'),
  q: text(MAX_NAME_LENGTH)
    .refine((q) => searchWords(q).length <= MAX_WORDS, `must be at most ${MAX_WORDS} words`)
    .optional()
    .describe('Words that must all occur in the name, vendor, tags or SKUs'),
  sku: repeatable(sku, MAX_SKUS).optional().describe('With any of these exact SKUs'),
  slug: text(MAX_NAME_LENGTH).optional(),
  sort: z
    .enum(['id', 'price', '-price', 'name', 'newest'])
    .default('id')
    .describe("A product's price is that of its cheapest variant"),
});

const flag = z.enum(['true', 'false']).transform((value) => value === 'true');

export const adminListQuery = listQuery.extend({
  published: flag.optional(),
  listed: flag.optional(),
  externalId: text(MAX_NAME_LENGTH).optional().describe("The product's own, exactly"),
});

export type ListQuery = z.output<typeof adminListQuery>;
