import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import type { Cached } from '../cache/index.js';
import { CachedEndpoint } from '../caching/index.js';
import { Actor } from '../platform/http/actor.js';
import { Endpoint } from '../platform/http/endpoint.js';
import { pageOf, type Page } from '../platform/pagination.js';
import { Problem } from '../platform/problem.js';
import { idParam } from '../platform/schemas.js';
import { SaleEditor } from './sale-editor.js';
import { SaleReads } from './sale-reads.js';
import {
  adminSaleSchema,
  adminSalesQuery,
  newSaleSchema,
  publicSaleSchema,
  saleChangesSchema,
  salesQuery,
} from './sale.schemas.js';
import type { AdminSale, NewSale, PublicSale, SaleChanges, SalesQuery } from './sale.schemas.js';

const one = { noQuery: true, problems: { 404: ['flash_sale_not_found'] } };
const conflicts = ['sale_overlaps', 'too_many_sale_items'];

@Controller()
export class SalesController {
  constructor(
    private readonly reads: SaleReads,
    private readonly editor: SaleEditor,
  ) {}

  @Get('flash-sales')
  @CachedEndpoint({
    summary: 'The running and the coming flash sales',
    description: '`soldOut` is at most 1 s old. Unpublished and unlisted products are left out.',
    access: 'public',
    returns: pageOf(publicSaleSchema),
  })
  page(@Query({ schema: salesQuery }) query: SalesQuery): Promise<Cached<Page<PublicSale>>> {
    return this.reads.page(query);
  }

  @Get('flash-sales/:id')
  @CachedEndpoint({
    summary: 'One running or coming flash sale',
    access: 'public',
    returns: publicSaleSchema,
    ...one,
  })
  async findOne(@Param('id', { schema: idParam }) id: number): Promise<Cached<PublicSale>> {
    return (await this.reads.findOne(id)).orThrow(() => Problem.notFound('flash_sale', id));
  }

  @Get('admin/flash-sales')
  @Endpoint({
    summary: 'All flash sales, with their units',
    scope: 'catalog:read',
    returns: pageOf(adminSaleSchema),
  })
  adminPage(@Query({ schema: adminSalesQuery }) query: SalesQuery): Promise<Page<AdminSale>> {
    return this.reads.adminPage(query);
  }

  @Get('admin/flash-sales/:id')
  @Endpoint({
    summary: 'One flash sale, with its units',
    scope: 'catalog:read',
    returns: adminSaleSchema,
    ...one,
  })
  async adminFindOne(@Param('id', { schema: idParam }) id: number): Promise<AdminSale> {
    const sale = await this.reads.adminFindOne(id);
    if (!sale) throw Problem.notFound('flash_sale', id);
    return sale;
  }

  @Post('flash-sales')
  @Endpoint({
    summary: 'Schedule a flash sale',
    description: 'With neither `quota` nor `perCustomer`, an item is simply a scheduled price.',
    scope: 'catalog:write',
    noQuery: true,
    status: 201,
    returns: adminSaleSchema,
    problems: { 404: ['sku_not_found'], 409: conflicts },
  })
  create(
    @Body({ schema: newSaleSchema }) sale: NewSale,
    @Actor() actor: string | null,
  ): Promise<AdminSale> {
    return this.editor.create(sale, actor);
  }

  @Patch('flash-sales/:id')
  @Endpoint({
    summary: 'Change a flash sale',
    description:
      'After its start, only the end can move and quotas rise. `items` with prices replaces the list; without prices it changes only the SKUs that it names.',
    scope: 'catalog:write',
    noQuery: true,
    returns: adminSaleSchema,
    problems: {
      404: ['flash_sale_not_found', 'sku_not_found'],
      409: [...conflicts, 'sale_started', 'sale_ended'],
    },
  })
  update(
    @Param('id', { schema: idParam }) id: number,
    @Body({ schema: saleChangesSchema }) changes: SaleChanges,
    @Actor() actor: string | null,
  ): Promise<AdminSale> {
    return this.editor.update(id, changes, actor);
  }

  @Delete('flash-sales/:id')
  @Endpoint({
    summary: 'Delete a flash sale that has not started',
    scope: 'catalog:write',
    noQuery: true,
    status: 204,
    problems: { ...one.problems, 409: ['sale_started'] },
  })
  remove(
    @Param('id', { schema: idParam }) id: number,
    @Actor() actor: string | null,
  ): Promise<void> {
    return this.editor.remove(id, actor);
  }
}
