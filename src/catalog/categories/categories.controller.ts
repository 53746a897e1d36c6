import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import type { Cached } from '../../cache/index.js';
import {
  CachedEndpoint,
  ConditionalEndpoint,
  EndpointWithEtag,
  IfMatch,
} from '../../caching/index.js';
import { Actor } from '../../platform/http/actor.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { Problem } from '../../platform/problem.js';
import { idParam } from '../../platform/schemas.js';
import { CategoriesService } from './categories.service.js';
import {
  categoryChangesSchema,
  categoryNodeSchema,
  categorySchema,
  newCategorySchema,
  treeQuery,
  type Category,
  type CategoryChanges,
  type CategoryNode,
  type NewCategory,
  type TreeQuery,
} from './category.schemas.js';

const notFound = { 404: ['category_not_found'] };

@Controller()
export class CategoriesController {
  constructor(private readonly categories: CategoriesService) {}

  @Get('categories')
  @CachedEndpoint({
    summary: 'The visible tree',
    access: 'public',
    returns: categoryNodeSchema.array(),
  })
  tree(@Query({ schema: treeQuery }) { depth }: TreeQuery): Promise<Cached<CategoryNode[]>> {
    return this.categories.tree(depth);
  }

  @Get('categories/:id')
  @CachedEndpoint({
    summary: 'One visible category, with its path',
    access: 'public',
    returns: categorySchema,
    problems: notFound,
  })
  async findOne(@Param('id', { schema: idParam }) id: number): Promise<Cached<Category>> {
    return (await this.categories.findOne(id)).orThrow(() => Problem.notFound('category', id));
  }

  @Get('admin/categories')
  @Endpoint({
    summary: 'The tree, with hidden categories',
    scope: 'catalog:read',
    returns: categoryNodeSchema.array(),
  })
  adminTree(@Query({ schema: treeQuery }) { depth }: TreeQuery): Promise<CategoryNode[]> {
    return this.categories.adminTree(depth);
  }

  @Get('admin/categories/:id')
  @EndpointWithEtag({
    summary: 'One category, hidden or not',
    scope: 'catalog:read',
    returns: categorySchema,
    problems: notFound,
  })
  async adminFindOne(@Param('id', { schema: idParam }) id: number): Promise<Category> {
    const category = await this.categories.adminFindOne(id);
    if (!category) throw Problem.notFound('category', id);
    return category;
  }

  @Post('categories')
  @EndpointWithEtag({
    summary: 'Create a category',
    scope: 'catalog:write',
    status: 201,
    returns: categorySchema,
  })
  create(
    @Body({ schema: newCategorySchema }) category: NewCategory,
    @Actor() actor: string | null,
  ): Promise<Category> {
    return this.categories.create(category, actor);
  }

  @Patch('categories/:id')
  @ConditionalEndpoint({
    summary: 'Rename, move, sort or hide a category',
    scope: 'catalog:write',
    returns: categorySchema,
    problems: { ...notFound, 409: ['category_cycle'] },
  })
  update(
    @Param('id', { schema: idParam }) id: number,
    @Body({ schema: categoryChangesSchema }) changes: CategoryChanges,
    @Actor() actor: string | null,
    @IfMatch() ifMatch?: string,
  ): Promise<Category> {
    return this.categories.update(id, changes, actor, ifMatch);
  }

  @Delete('categories/:id')
  @ConditionalEndpoint({
    summary: 'Delete an empty category',
    scope: 'catalog:write',
    status: 204,
    problems: { ...notFound, 409: ['category_has_children', 'category_has_products'] },
  })
  remove(
    @Param('id', { schema: idParam }) id: number,
    @Actor() actor: string | null,
    @IfMatch() ifMatch?: string,
  ): Promise<void> {
    return this.categories.remove(id, actor, ifMatch);
  }
}
