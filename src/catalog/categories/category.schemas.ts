import { z } from 'zod';
import { digits, id, name } from '../../platform/schemas.js';
import { MAX_DEPTH } from './tree-rules.js';

/** An id that a file may choose. The limit leaves room to count on from it in a JSON number. */
export const categoryId = id.max(999_999_999_999_999);
export const categorySort = z.int32().describe('Siblings are ordered by this, then by id');

const fields = { id, name: z.string(), parentId: id.nullable(), sort: z.int() };

export const categorySchema = z
  .object({
    ...fields,
    visible: z.boolean(),
    path: z.array(z.object({ id, name: z.string() })).describe('From the root to this category'),
  })
  .meta({ id: 'Category' });
export type Category = z.output<typeof categorySchema>;
export type CategoryRow = Omit<Category, 'path'>;

export interface CategoryNode extends Omit<CategoryRow, 'visible'> {
  visible?: boolean;
  children: CategoryNode[];
}

export const categoryNodeSchema: z.ZodType<CategoryNode> = z
  .object({
    ...fields,
    visible: z.boolean().optional().describe('Only in the admin view'),
    children: z.array(z.lazy(() => categoryNodeSchema)),
  })
  .meta({ id: 'CategoryNode' });

export const treeQuery = z.object({
  depth: digits(z.int().min(1).max(MAX_DEPTH)).default(MAX_DEPTH).describe('1 gives the roots'),
});
export type TreeQuery = z.output<typeof treeQuery>;

export const newCategorySchema = z.strictObject({
  name,
  parentId: id.nullish().describe('Null for a root'),
  sort: categorySort.optional(),
  visible: z.boolean().optional().describe('A hidden category hides its subtree'),
});
export type NewCategory = z.output<typeof newCategorySchema>;

/** The service's own fields are ignored, so that a category can be sent back as it was read. */
export const categoryChangesSchema = newCategorySchema
  .extend({
    id: id.readonly(),
    path: categorySchema.shape.path.readonly(),
    children: z.array(z.unknown()).readonly(),
  })
  .partial();
export type CategoryChanges = Partial<NewCategory>;
