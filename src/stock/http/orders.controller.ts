import { Body, Controller, Get, Param, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import { Endpoint } from '../../platform/http/endpoint.js';
import { idParam } from '../../platform/schemas.js';
import type { FollowUpRequest } from '../operations/request.js';
import { OrdersService } from '../orders/orders.service.js';
import { followUpAnswer, orderAnswer } from './answers.js';
import { answerKeyed, Keyed } from './keyed.js';
import { cancellationSchema, shipmentSchema } from './requests.js';

function FollowUp(summary: string): MethodDecorator {
  const problems = { 404: ['order_not_found', 'location_not_found'], 409: ['exceeds_order'] };
  return Keyed({ summary, scope: 'stock:sell', noQuery: true, returns: followUpAnswer, problems });
}

@Controller('stock/orders')
export class OrdersController {
  constructor(private readonly orders: OrdersService) {}

  @Get(':id')
  @Endpoint({
    summary: 'One order: a deduction or a confirmed reservation',
    scope: ['stock:read', 'stock:sell'],
    noQuery: true,
    returns: orderAnswer,
    problems: { 404: ['order_not_found'] },
  })
  findOne(@Param('id', { schema: idParam }) id: number): Promise<object> {
    return this.orders.findOne(id);
  }

  @Post(':id/shipments')
  @FollowUp('Ship units of an order that awaits shipment')
  ship(
    @Param('id', { schema: idParam }) orderId: number,
    @Body({ schema: shipmentSchema }) body: z.output<typeof shipmentSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.apply({ kind: 'shipment', orderId, ...body }, reply);
  }

  @Post(':id/cancellations')
  @FollowUp('Cancel units that have not been shipped')
  cancel(
    @Param('id', { schema: idParam }) orderId: number,
    @Body({ schema: cancellationSchema }) body: z.output<typeof cancellationSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.apply({ kind: 'cancellation', orderId, ...body }, reply);
  }

  @Post(':id/returns')
  @FollowUp('Take back units that the buyer returns')
  takeBack(
    @Param('id', { schema: idParam }) orderId: number,
    @Body({ schema: cancellationSchema }) body: z.output<typeof cancellationSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.apply({ kind: 'return', orderId, ...body }, reply);
  }

  private apply(request: FollowUpRequest, reply: FastifyReply): Promise<void> {
    return answerKeyed(reply, (key, actor) => this.orders.followUp(key, request, actor));
  }
}
