import { Controller, Get, Header, Query } from '@nestjs/common';
import type { z } from 'zod';
import { Endpoint } from '../../platform/http/endpoint.js';
import { AvailabilityService } from '../availability.service.js';
import { availabilityAnswer } from './answers.js';
import { availabilityQuery } from './queries.js';

@Controller('availability')
export class AvailabilityController {
  constructor(private readonly availability: AvailabilityService) {}

  @Get()
  @Header('cache-control', 'no-store')
  @Endpoint({
    summary: 'Whether SKUs can be bought',
    description: 'At most one second old. An unknown SKU is `false`.',
    access: 'public',
    returns: availabilityAnswer,
  })
  of(
    @Query({ schema: availabilityQuery }) query: z.output<typeof availabilityQuery>,
  ): Promise<Record<string, unknown>> {
    const { sku, detail } = query;
    return detail === 'true' ? this.availability.inDetail(sku) : this.availability.of(sku);
  }
}
