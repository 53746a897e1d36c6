import { applyDecorators, Body, Controller, Post, Res } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import { Endpoint } from '../../platform/http/endpoint.js';
import type { Scope } from '../../platform/http/scopes.js';
import { Problem } from '../../platform/problem.js';
import type { KeyedRequest } from '../operations/operation.js';
import { StockService } from '../stock.service.js';
import { adjustmentAnswer, countAnswer, deductionAnswer, newReservationAnswer } from './answers.js';
import {
  adjustmentSchema,
  countSchema,
  deductionSchema,
  optionsOf,
  reservationSchema,
} from './requests.js';

const MAX_KEY_LENGTH = 255;

const ORDER_REFUSALS = [
  'flash_sale_not_found',
  'insufficient_stock',
  'sale_not_started',
  'sale_ended',
  'sale_sold_out',
  'customer_limit',
  'sale_only',
];

const isUnknown = (code: string): boolean => code.endsWith('_not_found');

function Keyed(
  summary: string,
  scope: Scope,
  direct: z.ZodType,
  returns: z.ZodType,
  conflicts: string[],
): MethodDecorator {
  const problems = {
    404: ['sku_not_found', ...conflicts.filter(isUnknown)],
    409: conflicts.filter((code) => !isUnknown(code)),
    422: ['idempotency_key_reused'],
  };
  return applyDecorators(
    Endpoint({ summary, scope, status: 201, returns, problems, direct }),
    ApiHeader({
      name: 'Idempotency-Key',
      required: true,
      description: 'A repeat gets the first success again, with `Idempotent-Replayed: true`',
      schema: { type: 'string', minLength: 1, maxLength: MAX_KEY_LENGTH },
    }),
  );
}

/** The four operations that take an idempotency key. */
@Controller('stock')
export class StockOperationsController {
  constructor(private readonly stock: StockService) {}

  @Post('counts')
  @Keyed('Set quantities to what was counted', 'stock:manage', countSchema, countAnswer, [
    'count_mismatch',
  ])
  count(
    @Body({ schema: countSchema }) body: z.output<typeof countSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.apply({ kind: 'count', ...body }, reply);
  }

  @Post('adjustments')
  @Keyed(
    'Record a delivery, a return or a write-off',
    'stock:manage',
    adjustmentSchema,
    adjustmentAnswer,
    ['insufficient_stock'],
  )
  adjust(
    @Body({ schema: adjustmentSchema }) body: z.output<typeof adjustmentSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.apply({ kind: 'adjustment', ...body }, reply);
  }

  @Post('deductions')
  @Keyed('Sell units', 'stock:sell', deductionSchema, deductionAnswer, ORDER_REFUSALS)
  deduct(
    @Body({ schema: deductionSchema }) body: z.output<typeof deductionSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { items, reference } = body;
    return this.apply({ kind: 'deduction', items, reference, options: optionsOf(body) }, reply);
  }

  @Post('reservations')
  @Keyed(
    'Hold units while a buyer pays',
    'stock:sell',
    reservationSchema,
    newReservationAnswer,
    ORDER_REFUSALS,
  )
  reserve(
    @Body({ schema: reservationSchema }) body: z.output<typeof reservationSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { items, reference, ttlSeconds } = body;
    const options = optionsOf(body);
    return this.apply({ kind: 'reservation', items, reference, ttlSeconds, options }, reply);
  }

  private async apply(request: KeyedRequest, reply: FastifyReply): Promise<void> {
    const key = reply.request.headers['idempotency-key'];
    if (typeof key !== 'string' || key === '' || key.length > MAX_KEY_LENGTH) {
      const expected = `is a required header, of 1 to ${MAX_KEY_LENGTH} characters`;
      throw Problem.invalid('Idempotency-Key', expected);
    }
    const success = await this.stock.apply(key, request, reply.request.actor);
    if (success.replayed) reply.header('idempotent-replayed', 'true');
    reply.type('application/json; charset=utf-8').send(success.answer());
  }
}
