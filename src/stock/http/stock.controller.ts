import { Controller, Get, Param, Query } from '@nestjs/common';
import type { z } from 'zod';
import { Endpoint } from '../../platform/http/endpoint.js';
import { pageOf, type Page } from '../../platform/pagination.js';
import { sku as skuSchema, type Level } from '../item.js';
import { StockService, type MovementView } from '../stock.service.js';
import { itemAnswer, levelAnswer, movementAnswer } from './answers.js';
import { levelsQuery, movementsQuery } from './queries.js';

@Controller('stock')
export class StockController {
  constructor(private readonly stock: StockService) {}

  @Get('items')
  @Endpoint({
    summary: 'Quantities of all SKUs, or of those named',
    scope: 'stock:read',
    returns: pageOf(levelAnswer),
    problems: { 404: ['location_not_found'] },
  })
  levels(
    @Query({ schema: levelsQuery }) query: z.output<typeof levelsQuery>,
  ): Promise<Page<Level>> {
    return this.stock.levels(query);
  }

  @Get('items/:sku')
  @Endpoint({
    summary: 'Quantities of one SKU, in total and at each location',
    scope: 'stock:read',
    returns: itemAnswer,
    problems: { 404: ['sku_not_found'] },
  })
  level(@Param('sku', { schema: skuSchema }) sku: string): Promise<Level> {
    return this.stock.level(sku);
  }

  @Get('movements')
  @Endpoint({ summary: 'Search the ledger', scope: 'stock:read', returns: pageOf(movementAnswer) })
  movements(
    @Query({ schema: movementsQuery }) query: z.output<typeof movementsQuery>,
  ): Promise<Page<MovementView>> {
    return this.stock.movements(query);
  }
}
