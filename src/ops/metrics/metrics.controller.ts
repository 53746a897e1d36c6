import { Controller, Get, Header } from '@nestjs/common';
import { ApiProduces } from '@nestjs/swagger';
import { Registry } from 'prom-client';
import { z } from 'zod';
import { DatabaseHealth } from '../../platform/database/database-health.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { Metrics } from './metrics.js';

@Controller('metrics')
export class MetricsController {
  constructor(
    private readonly metrics: Metrics,
    private readonly database: DatabaseHealth,
  ) {}

  @Get()
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  @ApiProduces('text/plain')
  @Endpoint({
    summary: 'The metrics of this replica, for Prometheus',
    description: 'Scrape each replica, not the proxy in front of them.',
    scope: 'metrics',
    returns: z.string(),
  })
  scrape(): Promise<string> {
    // For the next scrape: this one must not wait for a frozen database.
    void this.database.inspect();
    return this.metrics.registry.metrics();
  }
}
