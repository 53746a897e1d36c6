import { z } from 'zod';
import { toStoredPrice } from '../catalog/products/money.js';
import { digits, idParam, MAX_NAME_LENGTH, repeatable, text } from '../platform/schemas.js';
import {
  countWords,
  DEFAULT_FACET_LIMIT,
  MAX_FACET_LIMIT,
  MAX_FACETS,
  MAX_FILTER_VALUES,
  MAX_FILTERS,
  MAX_WORDS,
} from './index/index.js';
import type { SearchQuery } from './index/types.js';

const MAX_LIMIT = 200;
/** Of `page` times `limit`. */
const MAX_DEPTH = 10_000;
const NAMED_FILTER = new RegExp(`^(option|attribute)\\..{1,${MAX_NAME_LENGTH}}$`, 'su');
const PLAIN_FACETS = ['category', 'vendor', 'tag', 'price', 'all'];

const values = repeatable(text(MAX_NAME_LENGTH), MAX_FILTER_VALUES);
const flag = z.enum(['true', 'false']).transform((value) => value === 'true');
const price = z
  .string()
  .regex(/^\d{1,11}(\.\d{1,4})?$/, 'must be a decimal such as 19.90, with at most 4 decimals')
  .transform(toStoredPrice);

const facets = z
  .string()
  .transform((list) => [...new Set(list.split(',').filter(Boolean))])
  .refine((names) => names.length <= MAX_FACETS, `must be at most ${MAX_FACETS} facets`)
  .refine(
    (names) => names.every((name) => PLAIN_FACETS.includes(name) || NAMED_FILTER.test(name)),
    {
      error: 'must be category, vendor, tag, price, option.NAME or attribute.NAME, or all',
    },
  );

const plainParameters = z.object({
  q: text(MAX_NAME_LENGTH)
    .refine((q) => countWords(q) <= MAX_WORDS, `must be at most ${MAX_WORDS} words`)
    .optional()
    .describe('Words in the name, vendor, tags, SKUs, options, attributes and category names'),
  categoryId: repeatable(idParam, MAX_FILTER_VALUES)
    .optional()
    .describe('In any of these categories, or a visible one below'),
  minPrice: price.optional().describe('What a buyer pays now'),
  maxPrice: price.optional(),
  inStock: flag.optional(),
  onSale: flag.optional().describe('In a running sale, or below its `compareAtPrice`'),
  sort: z
    .enum(['relevance', 'newest', 'name', 'price', '-price'])
    .optional()
    .describe('By default `relevance` with `q`, and otherwise `newest`'),
  page: digits(z.int().min(1).max(MAX_DEPTH)).default(1),
  limit: digits(z.int().min(1).max(MAX_LIMIT)).default(24),
  facets: facets
    .optional()
    .describe('`category`, `vendor`, `tag`, `price`, `option.NAME`, `attribute.NAME`; or `all`'),
  facetLimit: digits(z.int().min(1).max(MAX_FACET_LIMIT))
    .default(DEFAULT_FACET_LIMIT)
    .describe('How many of its most frequent values a facet gives'),
});

/** For the OpenAPI document, which cannot describe a parameter whose name varies. */
export const documentedParameters = plainParameters.extend({
  vendor: values.optional().describe('Any of these, exactly'),
  tag: values.optional().describe('Any of these, exactly'),
  'option.NAME': values.optional().describe('With the name of an option: `option.Size=M`'),
  'attribute.NAME': values.optional().describe('Likewise: `attribute.Material=Oak`'),
});

const isFilter = (name: string): boolean => !Object.hasOwn(plainParameters.shape, name);

/** The names come first, so that too many are refused without a look at their values. */
function checkNames(given: object, context: z.RefinementCtx): void {
  const names = Object.keys(given).filter(isFilter);
  const unknown = names.find((name) => !/^(vendor|tag)$/.test(name) && !NAMED_FILTER.test(name));
  if (unknown !== undefined) {
    const path = [unknown.slice(0, MAX_NAME_LENGTH)];
    context.addIssue({ code: 'custom', path, message: 'is not a parameter of this route' });
  } else if (names.length > MAX_FILTERS) {
    context.addIssue(
      `must have at most ${MAX_FILTERS} filters by vendor, tag, option or attribute`,
    );
  }
}

/** A form sends the fields that were left empty too. */
function withoutEmpty(given: object): object {
  const entries = Object.entries(given).map(([name, value]: [string, unknown]) => {
    const filled = Array.isArray(value) ? value.filter((each) => each !== '') : (value as string);
    return [name, filled] as const;
  });
  return Object.fromEntries(entries.filter(([, filled]) => filled.length > 0));
}

export type SearchRequest = SearchQuery & { page: number };

const request: z.ZodType<SearchRequest> = z
  .preprocess((query: object, context) => {
    const given = withoutEmpty(query);
    checkNames(given, context);
    return given;
  }, plainParameters.catchall(values))
  .refine(({ page, limit }) => page * limit <= MAX_DEPTH, {
    path: ['page'],
    error: `times limit must be at most ${MAX_DEPTH}`,
  })
  .transform((given) => {
    const { q, categoryId, minPrice, maxPrice, inStock, onSale, page, limit, facets } = given;
    const names = Object.keys(given).filter(isFilter);
    return {
      q,
      categoryIds: categoryId,
      filters: Object.fromEntries(names.map((name) => [name, given[name]!])),
      minPrice,
      maxPrice,
      inStock,
      onSale,
      sort: given.sort ?? (q?.trim() ? 'relevance' : 'newest'),
      page,
      offset: (page - 1) * limit,
      limit,
      facets: facets?.includes('all') ? 'all' : facets,
      facetLimit: given.facetLimit,
    };
  });

export const searchRequest = z.compile(request, { strict: true });
