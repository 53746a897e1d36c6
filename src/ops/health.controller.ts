import { Controller, Get } from '@nestjs/common';
import { z } from 'zod';
import { MemoryTier } from '../cache/index.js';
import { DatabaseHealth, DatabaseUnavailable } from '../platform/database/database-health.js';
import { Endpoint } from '../platform/http/endpoint.js';
import { SearchService } from '../search/search.service.js';
import { Reporter } from './status/reporter.js';
import { conditionSchema } from './status/status.schemas.js';

const liveSchema = z.object({ status: z.literal('ok') });
const readySchema = z.object({ status: z.enum(['ok', 'degraded']), ...conditionSchema.shape });
type Readiness = z.output<typeof readySchema>;

@Controller('health')
export class HealthController {
  constructor(
    private readonly database: DatabaseHealth,
    private readonly reporter: Reporter,
    private readonly memory: MemoryTier,
    private readonly search: SearchService,
  ) {}

  @Get('live')
  @Endpoint({ summary: 'Whether the process runs', access: 'public', returns: liveSchema })
  live(): z.output<typeof liveSchema> {
    return { status: 'ok' };
  }

  @Get('ready')
  @Endpoint({
    summary: 'Whether it can serve anything',
    access: 'public',
    returns: readySchema,
    problems: { 503: ['database_unavailable', 'database_busy', 'overloaded', 'index_building'] },
  })
  async ready(): Promise<Readiness> {
    const hasDatabase = await this.database.inspect();
    const condition = this.reporter.condition();
    // With last good copies to serve, a replica is of use even without its database.
    if (!hasDatabase && this.memory.size.entries === 0) throw new DatabaseUnavailable(condition);
    await this.search.assertReady();
    // Shedding is a 200 too: taking this replica out would only overload the others.
    const isWell = condition.degraded.length === 0 && !condition.shedding;
    return { status: isWell ? 'ok' : 'degraded', ...condition };
  }
}
