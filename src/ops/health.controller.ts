import { Controller, Get } from '@nestjs/common';
import { z } from 'zod';
import { MemoryTier } from '../cache/index.js';
import { DatabaseHealth, DatabaseUnavailable } from '../platform/database/database-health.js';
import { Endpoint } from '../platform/http/endpoint.js';
import { RedisHealth } from '../platform/redis-health.js';

const liveSchema = z.object({ status: z.literal('ok') });
const readySchema = z.object({
  status: z.enum(['ok', 'degraded']),
  degraded: z.array(z.enum(['database', 'redis'])),
});
type Readiness = z.output<typeof readySchema>;

@Controller('health')
export class HealthController {
  constructor(
    private readonly database: DatabaseHealth,
    private readonly redis: RedisHealth,
    private readonly memory: MemoryTier,
  ) {}

  @Get('live')
  @Endpoint({ summary: 'Whether the process runs', access: 'public', returns: liveSchema })
  live(): z.output<typeof liveSchema> {
    return { status: 'ok' };
  }

  @Get('ready')
  @Endpoint({ summary: 'Whether it can serve anything', access: 'public', returns: readySchema })
  async ready(): Promise<Readiness> {
    const degraded: Readiness['degraded'] = [];
    if (!(await this.database.check())) {
      // With last good copies to serve, this replica is still of use.
      if (this.memory.size.entries === 0) throw new DatabaseUnavailable();
      degraded.push('database');
    }
    if (!this.redis.available) degraded.push('redis');
    return { status: degraded.length > 0 ? 'degraded' : 'ok', degraded };
  }
}
