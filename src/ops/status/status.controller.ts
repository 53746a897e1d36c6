import { Controller, Get, Inject } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { Roster } from './roster.js';
import { statusSchema, type Status } from './status.schemas.js';

@Controller('admin/status')
export class StatusController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly roster: Roster,
  ) {}

  @Get()
  @Endpoint({
    summary: 'The live replicas and their counters',
    description: 'Any replica answers for all. The figures of the others are up to a second old.',
    returns: statusSchema,
  })
  async status(): Promise<Status> {
    return { answeredBy: this.settings.REPLICA_ID, ...(await this.roster.list()) };
  }
}
