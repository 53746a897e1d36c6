import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { HttpAdapter } from '../../platform/http/http-adapter.js';
import { Reporter } from '../status/reporter.js';
import { SERIES, type Series, type Values } from './series.js';

const DURATION_BUCKETS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5];

/** All but the durations are copied from the modules' own counters when Prometheus asks. */
@Injectable()
export class Metrics implements OnModuleInit {
  readonly registry = new Registry();

  constructor(
    private readonly host: HttpAdapterHost<HttpAdapter>,
    private readonly reporter: Reporter,
  ) {}

  onModuleInit(): void {
    this.countAnswers(this.host.httpAdapter);
    this.timeAnswers(this.host.httpAdapter);
    for (const series of SERIES) this.expose(series);
    collectDefaultMetrics({ register: this.registry });
  }

  private countAnswers({ traffic }: HttpAdapter): void {
    new Counter({
      name: 'catalog_http_requests_total',
      help: 'Answers, by route pattern',
      labelNames: ['method', 'route', 'status'],
      registers: [this.registry],
      collect() {
        this.reset();
        for (const { method, route, answersByStatus } of traffic.values()) {
          for (const [status, count] of answersByStatus) this.inc({ method, route, status }, count);
        }
      },
    });
  }

  private timeAnswers(adapter: HttpAdapter): void {
    const durations = new Histogram({
      name: 'catalog_http_request_duration_seconds',
      help: 'Time to answer. Memory hits that skip the router are counted but not timed',
      labelNames: ['method', 'route'],
      buckets: DURATION_BUCKETS,
      registers: [this.registry],
    });
    adapter.onAnswer = ({ method, route }, ms) => durations.observe({ method, route }, ms / 1000);
  }

  private expose({ name, help, labels = [], read }: Series): void {
    const Metric = name.endsWith('_total') ? Counter : Gauge;
    const metric: Counter | Gauge = new Metric({
      name,
      help,
      labelNames: labels,
      registers: [this.registry],
      collect: () => {
        metric.reset();
        fill(metric, read(this.reporter.report()));
      },
    });
  }
}

function fill(metric: Counter | Gauge, values: Values, labels: string[] = []): void {
  if (typeof values === 'number') return metric.labels(...labels).inc(values);
  for (const [label, inner] of Object.entries(values)) fill(metric, inner, [...labels, label]);
}
