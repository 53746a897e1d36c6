import type { OnApplicationBootstrap, OnApplicationShutdown } from '@nestjs/common';
import { hashTag, RedisConnection, Script } from '../../redis/index.js';
import type { Command, RedisConnectionOptions } from '../../redis/index.js';
import type { Reporter } from './reporter.js';
import type { Roster } from './roster.js';
import { replicaReportSchema, type ReplicaReport } from './status.schemas.js';

const PUBLISH_EVERY_MS = 1000;
const REPORT_LIFE_MS = 5000;

/** Stores one report and drops the overdue ones, by Redis's clock: the replicas' may disagree. */
const PUBLISH = new Script<void>(`
local reports, deadlines = KEYS[1], KEYS[2]
local id, report, lifeMs = ARGV[1], ARGV[2], ARGV[3]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

for _, silent in ipairs(redis.call('ZRANGE', deadlines, 0, now, 'BYSCORE')) do
  redis.call('HDEL', reports, silent)
  redis.call('ZREM', deadlines, silent)
end
redis.call('ZADD', deadlines, now + lifeMs, id)
redis.call('HSET', reports, id, report)
redis.call('PEXPIRE', deadlines, lifeMs)
redis.call('PEXPIRE', reports, lifeMs)
`);

/** Each replica leaves its report in Redis once a second, so any of them can answer for all. */
export class RedisRoster implements Roster, OnApplicationBootstrap, OnApplicationShutdown {
  private readonly redis: RedisConnection;
  private readonly reportsKey: string;
  private readonly deadlinesKey: string;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly options: RedisConnectionOptions,
    private readonly reporter: Reporter,
    keyPrefix: string,
  ) {
    const root = `${keyPrefix}${hashTag(options, 'status')}:`;
    this.redis = new RedisConnection(options, { keyPrefix: root, skipWhenSlow: true });
    this.reportsKey = `${root}reports`;
    this.deadlinesKey = `${root}deadlines`;
  }

  async onApplicationBootstrap(): Promise<void> {
    // A report that is lost is replaced a second later.
    const announce = (): Promise<void> =>
      this.redis.run(this.publish(this.reporter.report())).catch(this.onError);
    await this.redis.connect();
    await announce();
    this.timer = setInterval(() => void announce(), PUBLISH_EVERY_MS).unref();
  }

  async list(): ReturnType<Roster['list']> {
    const own = this.reporter.report();
    try {
      await this.redis.run(this.publish(own));
      const stored = await this.redis.run((client) => client.hvals(this.reportsKey));
      const others = stored.flatMap(parseReport).filter(({ id }) => id !== own.id);
      const replicas = [own, ...others];
      replicas.sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
      return { redis: 'up', replicas };
    } catch (error) {
      this.onError(error as Error);
      return { redis: 'down', replicas: [this.reporter.report()] };
    }
  }

  async onApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    const { id } = this.reporter.report();
    this.redis.runInBackground((client) => client.hdel(this.reportsKey, id));
    await this.redis.close();
  }

  private readonly onError = (error: Error): void => this.options.onError?.(error);

  private publish(report: ReplicaReport): Command<void> {
    const keys = [this.reportsKey, this.deadlinesKey];
    return PUBLISH.with(keys, [report.id, JSON.stringify(report), REPORT_LIFE_MS]);
  }
}

/** A value that is damaged, or not ours, is left out. */
function parseReport(json: string): ReplicaReport[] {
  try {
    return [replicaReportSchema.parse(JSON.parse(json))];
  } catch {
    return [];
  }
}
