import { applyDecorators, Body, Controller, Get, Header, Param, Post, Query } from '@nestjs/common';
import type { z } from 'zod';
import { Actor } from '../../platform/http/actor.js';
import { Endpoint, type EndpointOptions } from '../../platform/http/endpoint.js';
import { pageOf, type Page } from '../../platform/pagination.js';
import { idParam } from '../../platform/schemas.js';
import { ReservationsService } from '../reservations.service.js';
import { reservationAnswer } from './answers.js';
import { extensionSchema, reservationsQuery } from './requests.js';

/** Whoever makes reservations must be able to look them up, as after a lost answer. */
const READ_OR_SELL = ['stock:read', 'stock:sell'] as const;

/** `tooLate` lists the statuses in which the route refuses. */
function OnReservation(
  summary: string,
  scope: EndpointOptions['scope'],
  ...tooLate: string[]
): MethodDecorator {
  const problems: Record<number, string[]> = { 404: ['reservation_not_found'] };
  if (tooLate.length > 0) problems[409] = tooLate.map((status) => `reservation_${status}`);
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

  @Post(':id/confirm')
  @OnReservation('Sell the held units', 'stock:sell', 'expired', 'released')
  confirm(
    @Param('id', { schema: idParam }) id: number,
    @Actor() actor: string | null,
  ): Promise<string> {
    return this.reservations.step(id, { kind: 'confirm' }, actor);
  }

  @Post(':id/release')
  @OnReservation('Put the held units back on sale', 'stock:sell', 'confirmed')
  release(
    @Param('id', { schema: idParam }) id: number,
    @Actor() actor: string | null,
  ): Promise<string> {
    return this.reservations.step(id, { kind: 'release' }, actor);
  }

  @Post(':id/extend')
  @OnReservation(
    'Hold the units for ttlSeconds from now',
    'stock:sell',
    'expired',
    'released',
    'confirmed',
  )
  extend(
    @Param('id', { schema: idParam }) id: number,
    @Body({ schema: extensionSchema }) body: z.output<typeof extensionSchema>,
    @Actor() actor: string | null,
  ): Promise<string> {
    return this.reservations.step(id, { kind: 'extend', ...body }, actor);
  }
}
