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
import { pageOf, type Page } from '../../platform/pagination.js';
import { Problem } from '../../platform/problem.js';
import { idParam } from '../../platform/schemas.js';
import { adminListQuery, listQuery, type ListQuery } from './listing/list-query.js';
import { newProductSchema, productChangesSchema, productSchema } from './product.schemas.js';
import type { AdminProduct, NewProduct, ProductChanges, PublicProduct } from './product.schemas.js';
import { ProductsService } from './products.service.js';

const notFound = { 404: ['product_not_found'] };
const taken = ['sku_taken', 'slug_taken', 'external_id_taken'];
const one = { returns: productSchema, problems: notFound };
const list = { returns: pageOf(productSchema), problems: { 404: ['category_not_found'] } };

@Controller()
export class ProductsController {
  constructor(private readonly products: ProductsService) {}

  @Get('products')
  @CachedEndpoint({ summary: 'List or search published products', access: 'public', ...list })
  async page(@Query({ schema: listQuery }) query: ListQuery): Promise<Cached<Page<PublicProduct>>> {
    const page = await this.products.page(query);
    return page.orThrow(() => Problem.notFound('category', query.categoryId!));
  }

  @Get('products/:id')
  @CachedEndpoint({ summary: 'One published product', access: 'public', ...one })
  async findOne(@Param('id', { schema: idParam }) id: number): Promise<Cached<PublicProduct>> {
    return (await this.products.findOne(id)).orThrow(() => Problem.notFound('product', id));
  }

  @Get('admin/products')
  @Endpoint({
    summary: 'List or search products, published or not',
    scope: 'catalog:read',
    ...list,
  })
  async adminPage(
    @Query({ schema: adminListQuery }) query: ListQuery,
  ): Promise<Page<AdminProduct>> {
    const page = await this.products.adminPage(query);
    if (!page) throw Problem.notFound('category', query.categoryId!);
    return page;
  }

  @Get('admin/products/:id')
  @EndpointWithEtag({ summary: 'One product, published or not', scope: 'catalog:read', ...one })
  async adminFindOne(@Param('id', { schema: idParam }) id: number): Promise<AdminProduct> {
    const product = await this.products.adminFindOne(id);
    if (!product) throw Problem.notFound('product', id);
    return product;
  }

  @Post('products')
  @EndpointWithEtag({
    summary: 'Create a product',
    scope: 'catalog:write',
    status: 201,
    returns: productSchema,
    problems: { 409: [...taken, 'sku_in_sale'] },
  })
  create(
    @Body({ schema: newProductSchema }) product: NewProduct,
    @Actor() actor: string | null,
  ): Promise<AdminProduct> {
    return this.products.create(product, actor);
  }

  @Patch('products/:id')
  @ConditionalEndpoint({
    summary: 'Change a product',
    scope: 'catalog:write',
    description:
      'A list replaces the whole list. A variant that leaves keeps its stock ledger. One that stays keeps its `externalId`, `weightGrams` and `metadata` unless they are given.',
    returns: productSchema,
    problems: { ...notFound, 409: [...taken, 'sku_reserved', 'sku_in_sale'] },
  })
  update(
    @Param('id', { schema: idParam }) id: number,
    @Body({ schema: productChangesSchema }) changes: ProductChanges,
    @Actor() actor: string | null,
    @IfMatch() ifMatch?: string,
  ): Promise<AdminProduct> {
    return this.products.update(id, changes, actor, ifMatch);
  }

  @Delete('products/:id')
  @ConditionalEndpoint({
    summary: 'Delete a product',
    scope: 'catalog:write',
    status: 204,
    problems: { ...notFound, 409: ['sku_reserved'] },
  })
  remove(
    @Param('id', { schema: idParam }) id: number,
    @Actor() actor: string | null,
    @IfMatch() ifMatch?: string,
  ): Promise<void> {
    return this.products.remove(id, actor, ifMatch);
  }
}
