import { Controller, Get, Header } from '@nestjs/common';
import { ApiProduces } from '@nestjs/swagger';
import { Registry } from 'prom-client';
import { z } from 'zod';
import { Endpoint } from '../../platform/http/endpoint.js';
import { Metrics } from './metrics.js';

@Controller('metrics')
export class MetricsController {
  constructor(private readonly metrics: Metrics) {}

  @Get()
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  @ApiProduces('text/plain')
  @Endpoint({
    summary: 'The metrics of this replica, for Prometheus',
    description: 'Scrape each replica, not the proxy in front of them.',
    access: 'metrics',
    returns: z.string(),
  })
  scrape(): Promise<string> {
    return this.metrics.registry.metrics();
  }
}
