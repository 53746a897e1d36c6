import { Inject, Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { BinlogFollower, CacheCounters, MemoryTier } from '../../cache/index.js';
import { EventPruner, FeedPoller } from '../../events/index.js';
import { WebhookMonitor } from '../../events/webhooks/webhook-monitor.js';
import { LockService } from '../../lock/index.js';
import { BackgroundJobs } from '../../platform/background-jobs.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { DatabaseHealth } from '../../platform/database/database-health.js';
import { Database } from '../../platform/database/database.js';
import type { HttpAdapter } from '../../platform/http/http-adapter.js';
import { Overload } from '../../platform/overload.js';
import { RedisHealth } from '../../platform/redis-health.js';
import { VERSION } from '../../platform/version.js';
import { SaleMonitor } from '../../sales/sale-monitor.js';
import { SearchService } from '../../search/search.service.js';
import { RetentionJob, StockCounters } from '../../stock/index.js';
import type { Condition, ReplicaReport } from './status.schemas.js';

/** The follower's own message may name the database, and readiness is public. */
const BINLOG_REFUSED = {
  cause: 'A server setting keeps the binary log from being followed, so direct SQL does not show',
  fix: 'Change the setting that the log names under "Lost the binary log"',
};

/** Reads the plain counters that each module keeps, so that no request pays for being watched. */
@Injectable()
export class Reporter {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly host: HttpAdapterHost<HttpAdapter>,
    private readonly databaseHealth: DatabaseHealth,
    private readonly database: Database,
    private readonly redisHealth: RedisHealth,
    private readonly overload: Overload,
    private readonly cache: CacheCounters,
    private readonly memory: MemoryTier,
    private readonly binlog: BinlogFollower,
    private readonly locks: LockService,
    private readonly stock: StockCounters,
    private readonly sales: SaleMonitor,
    private readonly retention: RetentionJob,
    private readonly feed: FeedPoller,
    private readonly pruner: EventPruner,
    private readonly jobs: BackgroundJobs,
    private readonly webhooks: WebhookMonitor,
    private readonly search: SearchService,
  ) {}

  report(): ReplicaReport {
    return {
      id: this.settings.REPLICA_ID,
      version: VERSION,
      startedAt: new Date(performance.timeOrigin).toISOString(),
      uptimeMs: Math.round(performance.now()),
      ...this.condition(),
      shed: { ...this.overload.totals },
      residentBytes: process.memoryUsage.rss(),
      requests: this.requests(),
      database: { reruns: { ...this.database.reruns } },
      cache: { ...this.cache, ...this.memory.size, followsBinlog: this.binlog.following },
      locks: this.locks.counters(),
      stock: { ...this.stock },
      sales: this.sales.report,
      retention: this.retention.totals,
      events: { ...this.feed.report, pruned: this.pruner.pruned },
      webhooks: this.webhooks.totals,
      search: this.search.report,
      jobFailures: this.jobs.failures,
    };
  }

  condition(): Condition {
    const diagnoses = {
      database:
        this.databaseHealth.diagnosis ?? (this.binlog.isRefused ? BINLOG_REFUSED : undefined),
      redis: this.redisHealth.diagnosis,
    };
    const problems = (['database', 'redis'] as const).flatMap((dependency) => {
      const diagnosis = diagnoses[dependency];
      return diagnosis ? [{ dependency, ...diagnosis }] : [];
    });
    const shedding = this.overload.recent;
    return {
      degraded: problems.map(({ dependency }) => dependency),
      ...(problems.length > 0 && { problems }),
      ...(shedding.length > 0 && { shedding }),
    };
  }

  private requests(): ReplicaReport['requests'] {
    const requests = { answered: 0, failed: 0 };
    for (const { answersByStatus } of this.host.httpAdapter.traffic.values()) {
      for (const [status, count] of answersByStatus) {
        requests.answered += count;
        if (status >= 500) requests.failed += count;
      }
    }
    return requests;
  }
}
