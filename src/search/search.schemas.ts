import { z } from 'zod';

const count = z.int().nonnegative();
const price = z.string().nullable();

const cardSchema = z
  .object({
    id: z.int(),
    slug: z.string(),
    name: z.string(),
    vendor: z.string().nullable(),
    image: z.string().nullable().describe("The URL of the product's first image"),
    currency: z.string(),
    minPrice: price.describe('What a buyer pays now. Null only if SQL has left it no variant.'),
    maxPrice: price,
    compareAtPrice: price.describe('That of the cheapest variant'),
    inStock: z.boolean().describe('Whether any variant can be bought. At most one second old.'),
  })
  .meta({ id: 'Card' });

const facetValues = z.array(
  z.object({
    value: z.union([z.string(), z.int()]).describe('For a category, its id'),
    count,
    name: z.string().optional().describe('Only for a category'),
  }),
);

export const searchAnswerSchema = z.object({
  total: count,
  page: z.int(),
  items: z.array(cardSchema),
  facets: z.record(z.string(), z.union([facetValues, z.object({ min: price, max: price })])),
  correctedQuery: z.string().optional().describe('What was searched for, if a typo was forgiven'),
});
export type SearchAnswer = z.output<typeof searchAnswerSchema>;
