import { Body, Controller, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import type { KeyedRequest } from '../operations/request.js';
import { StockService } from '../stock.service.js';
import {
  adjustmentAnswer,
  countAnswer,
  deductionAnswer,
  newReservationAnswer,
  transferAnswer,
} from './answers.js';
import { answerKeyed, Keyed, SALE_PROBLEMS } from './keyed.js';
import {
  adjustmentSchema,
  countSchema,
  deductionSchema,
  optionsOf,
  reservationSchema,
  transferSchema,
} from './requests.js';

const UNKNOWN = ['sku_not_found', 'location_not_found'];

/** The keyed operations that name their SKUs, and no earlier reservation or order. */
@Controller('stock')
export class StockOperationsController {
  constructor(private readonly stock: StockService) {}

  @Post('counts')
  @Keyed({
    summary: 'Set quantities to what was counted',
    scope: 'stock:manage',
    direct: countSchema,
    returns: countAnswer,
    problems: { 404: UNKNOWN, 409: ['count_mismatch'] },
  })
  count(
    @Body({ schema: countSchema }) body: z.output<typeof countSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.apply({ kind: 'count', ...body }, reply);
  }

  @Post('adjustments')
  @Keyed({
    summary: 'Record a delivery or a write-off',
    scope: 'stock:manage',
    direct: adjustmentSchema,
    returns: adjustmentAnswer,
    problems: { 404: UNKNOWN, 409: ['insufficient_stock'] },
  })
  adjust(
    @Body({ schema: adjustmentSchema }) body: z.output<typeof adjustmentSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.apply({ kind: 'adjustment', ...body }, reply);
  }

  @Post('transfers')
  @Keyed({
    summary: 'Move available units to another location',
    scope: 'stock:manage',
    noQuery: true,
    returns: transferAnswer,
    problems: { 404: UNKNOWN, 409: ['insufficient_stock'] },
  })
  transfer(
    @Body({ schema: transferSchema }) body: z.output<typeof transferSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.apply({ kind: 'transfer', ...body }, reply);
  }

  @Post('deductions')
  @Keyed({
    summary: 'Sell units',
    scope: 'stock:sell',
    direct: deductionSchema,
    returns: deductionAnswer,
    problems: SALE_PROBLEMS,
  })
  deduct(
    @Body({ schema: deductionSchema }) body: z.output<typeof deductionSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { items, reference } = body;
    return this.apply({ kind: 'deduction', items, reference, options: optionsOf(body) }, reply);
  }

  @Post('reservations')
  @Keyed({
    summary: 'Hold units while a buyer pays',
    scope: 'stock:sell',
    direct: reservationSchema,
    returns: newReservationAnswer,
    problems: SALE_PROBLEMS,
  })
  reserve(
    @Body({ schema: reservationSchema }) body: z.output<typeof reservationSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { items, reference, ttlSeconds } = body;
    const options = optionsOf(body);
    return this.apply({ kind: 'reservation', items, reference, ttlSeconds, options }, reply);
  }

  private apply(request: KeyedRequest, reply: FastifyReply): Promise<void> {
    return answerKeyed(reply, (key, actor) => this.stock.apply(key, request, actor));
  }
}
