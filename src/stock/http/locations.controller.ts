import { Body, Controller, Delete, Get, Param, Patch, Post } from '@nestjs/common';
import type { z } from 'zod';
import { Actor } from '../../platform/http/actor.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { pageOf, type Page } from '../../platform/pagination.js';
import { locationCode, type Location } from '../locations/location.js';
import { LocationsService } from '../locations/locations.service.js';
import { locationAnswer } from './answers.js';
import { locationChangeSchema, locationSchema } from './requests.js';

const READ = { scope: ['stock:read', 'stock:manage'], noQuery: true } as const;
const MANAGE = { scope: 'stock:manage', noQuery: true } as const;
const UNKNOWN = { 404: ['location_not_found'] };

@Controller('stock/locations')
export class LocationsController {
  constructor(private readonly locations: LocationsService) {}

  @Get()
  @Endpoint({
    summary: 'All locations, in the order in which they are used',
    ...READ,
    returns: pageOf(locationAnswer),
  })
  async list(): Promise<Page<Location>> {
    return { items: await this.locations.list(), nextCursor: null };
  }

  @Get(':code')
  @Endpoint({ summary: 'One location', ...READ, returns: locationAnswer, problems: UNKNOWN })
  findOne(@Param('code', { schema: locationCode }) code: string): Promise<Location> {
    return this.locations.findOne(code);
  }

  @Post()
  @Endpoint({
    summary: 'Add a location',
    ...MANAGE,
    status: 201,
    returns: locationAnswer,
    problems: { 409: ['location_exists', 'too_many_locations'] },
  })
  create(
    @Body({ schema: locationSchema }) body: z.output<typeof locationSchema>,
  ): Promise<Location> {
    return this.locations.create(body);
  }

  @Patch(':code')
  @Endpoint({
    summary: "Change a location's name or priority",
    ...MANAGE,
    returns: locationAnswer,
    problems: UNKNOWN,
  })
  update(
    @Param('code', { schema: locationCode }) code: string,
    @Body({ schema: locationChangeSchema }) body: z.output<typeof locationChangeSchema>,
  ): Promise<Location> {
    return this.locations.update(code, body);
  }

  @Delete(':code')
  @Endpoint({
    summary: 'Delete an empty location',
    ...MANAGE,
    status: 204,
    problems: { ...UNKNOWN, 409: ['location_not_empty', 'location_is_default'] },
  })
  remove(
    @Param('code', { schema: locationCode }) code: string,
    @Actor() actor: string | null,
  ): Promise<void> {
    return this.locations.remove(code, actor);
  }
}
