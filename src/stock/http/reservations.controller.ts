import {
  applyDecorators,
  Body,
  Controller,
  Get,
  Header,
  Param,
  Patch,
  Post,
  Query,
  Req,
  Res,
} from '@nestjs/common';
import { ApiBody } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { Actor } from '../../platform/http/actor.js';
import { Endpoint, type EndpointOptions } from '../../platform/http/endpoint.js';
import { pageOf, type Page } from '../../platform/pagination.js';
import { Problem } from '../../platform/problem.js';
import { idParam } from '../../platform/schemas.js';
import { ReservationsService } from '../reservations.service.js';
import { newReservationAnswer, reservationAnswer } from './answers.js';
import { answerKeyed, Keyed, SALE_PROBLEMS } from './keyed.js';
import { reservationsQuery } from './queries.js';
import { confirmSchema, editSchema, extensionSchema, hasFields } from './requests.js';

/** Whoever makes reservations must be able to look them up, as after a lost answer. */
const READ_OR_SELL = ['stock:read', 'stock:sell'] as const;

const NOT_HELD = ['reservation_expired', 'reservation_released', 'reservation_confirmed'];

function OnReservation(
  summary: string,
  scope: EndpointOptions['scope'],
  conflicts?: string[],
): MethodDecorator {
  const problems: Record<number, string[]> = { 404: ['reservation_not_found'] };
  if (conflicts) problems[409] = conflicts;
  return applyDecorators(
    Endpoint({ summary, scope, returns: reservationAnswer, problems }),
    Header('content-type', 'application/json; charset=utf-8'),
  );
}

@Controller('stock/reservations')
export class ReservationsController {
  constructor(private readonly reservations: ReservationsService) {}

  @Get()
  @Endpoint({
    summary: 'Search reservations',
    scope: READ_OR_SELL,
    returns: pageOf(reservationAnswer),
  })
  search(
    @Query({ schema: reservationsQuery }) query: z.output<typeof reservationsQuery>,
  ): Promise<Page<object>> {
    return this.reservations.search(query);
  }

  @Get(':id')
  @OnReservation('One reservation', READ_OR_SELL)
  findOne(@Param('id', { schema: idParam }) id: number): Promise<string> {
    return this.reservations.findOne(id);
  }

  @Patch(':id')
  @Keyed({
    summary: 'Replace the lines of a held reservation',
    description: 'The units that stay are never on sale meanwhile. A refusal leaves it as it was.',
    scope: 'stock:sell',
    noQuery: true,
    status: 200,
    returns: newReservationAnswer,
    problems: {
      404: ['reservation_not_found', ...SALE_PROBLEMS[404]],
      409: [...NOT_HELD, ...SALE_PROBLEMS[409]],
    },
  })
  edit(
    @Param('id', { schema: idParam }) reservationId: number,
    @Body({ schema: editSchema }) body: z.output<typeof editSchema>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { items, customer, ...fixed } = body;
    const request = { kind: 'edit', reservationId, items, customer } as const;
    return answerKeyed(reply, (key, actor) => this.reservations.edit(key, request, fixed, actor));
  }

  @Post(':id/extend')
  @OnReservation('Hold the units for ttlSeconds from now', 'stock:sell', NOT_HELD)
  extend(
    @Param('id', { schema: idParam }) id: number,
    @Body({ schema: extensionSchema }) body: z.output<typeof extensionSchema>,
    @Actor() actor: string | null,
  ): Promise<string> {
    return this.reservations.step(id, { kind: 'extend', ...body }, actor);
  }

  @Post(':id/confirm')
  @ApiBody({ required: false })
  @OnReservation('Sell the held units, or some of them', 'stock:sell', [
    ...NOT_HELD,
    'exceeds_reservation',
  ])
  confirm(
    @Param('id', { schema: idParam }) id: number,
    @Body({ schema: confirmSchema }) body: z.output<typeof confirmSchema>,
    @Actor() actor: string | null,
  ): Promise<string> {
    return this.reservations.step(id, { kind: 'confirm', items: body.items }, actor);
  }

  @Post(':id/release')
  @OnReservation('Put the held units back on sale', 'stock:sell', ['reservation_confirmed'])
  release(
    @Param('id', { schema: idParam }) id: number,
    @Req() { body, actor }: FastifyRequest,
  ): Promise<string> {
    // A caller who names items expects the others to stay held.
    if (hasFields(body)) {
      throw Problem.invalid('body', 'must be empty. To release some units, PATCH the reservation.');
    }
    return this.reservations.step(id, { kind: 'release' }, actor);
  }
}
