import { hashTag, RedisConnection, usesRedis } from '../../redis/index.js';
import type { RedisConnectionOptions } from '../../redis/index.js';
import type { LockModuleOptions } from '../options.js';
import type { LatchState, LeasedAcquisition, LockStore, PermitAcquisition } from '../store.js';
import type { PermitRequest, SemaphoreState, StoreListener, Waiter } from '../store.js';
import { Keys } from './keys.js';
import { redisLatch } from './latch.js';
import { redisMutex } from './mutex.js';
import { redisPermits } from './permits.js';
import { Quorum } from './quorum.js';
import { redisSemaphore } from './semaphore.js';

/** Keeps the mutex on the quorum, if there is one, and everything else on the main server. */
export class RedisStore implements LockStore {
  readonly handsOver: boolean;
  private readonly keys: Keys;
  private readonly main: RedisConnection;
  private readonly mutexServers: RedisConnection[];
  private readonly quorum?: Quorum;
  private state: 'opening' | 'up' | 'down' = 'opening';
  private lastCause?: Error;

  constructor(
    private readonly options: LockModuleOptions,
    private readonly listener: StoreListener,
  ) {
    const { keyPrefix = '', redlockUrls = [], sentinels, clusterNodes } = options;
    this.keys = new Keys(`${keyPrefix}${hashTag(options, 'lock')}:`);
    const main = usesRedis(options) ? options : { ...options, redisUrl: redlockUrls[0] };
    this.main = this.connection(main);
    const members = redlockUrls.map((url) =>
      url === main.redisUrl && !sentinels && !clusterNodes ? this.main : this.member(url),
    );
    if (members.length > 0) this.quorum = new Quorum(members, this.keys, listener.onError);
    this.mutexServers = this.quorum ? members : [this.main];
    this.handsOver = !this.quorum;
  }

  get slow(): boolean {
    return this.mostMutexServers((server) => server.slow);
  }

  async open(): Promise<void> {
    await Promise.all(this.connections().map((connection) => connection.connect()));
    this.state = 'up';
    this.reportAvailability();
  }

  async close(): Promise<void> {
    await Promise.all(this.connections().map((connection) => connection.close()));
  }

  mutex(names: string[], waiter: Waiter, leaseMs: number): LeasedAcquisition {
    if (this.quorum) return this.quorum.mutex(names, waiter, leaseMs);
    return redisMutex(this.main, this.keys, names, waiter, leaseMs);
  }

  permits(request: PermitRequest, waiter: Waiter, leaseMs: number): PermitAcquisition {
    return redisPermits(this.main, this.keys, request, waiter, leaseMs);
  }

  semaphore(name: string): SemaphoreState {
    return redisSemaphore(this.main, this.keys, name);
  }

  latch(name: string): LatchState {
    return redisLatch(this.main, this.keys, name);
  }

  private connections(): RedisConnection[] {
    return [...new Set([this.main, ...this.mutexServers])];
  }

  private member(redisUrl: string): RedisConnection {
    const { redisOptions, commandTimeoutMs, slowMs, onMemberChange } = this.options;
    return this.connection({ redisUrl, redisOptions, commandTimeoutMs, slowMs }, (available) =>
      onMemberChange?.(new URL(redisUrl).host, available),
    );
  }

  private connection(
    options: RedisConnectionOptions,
    onChange?: (available: boolean) => void,
  ): RedisConnection {
    const { processId, onWake, onError, onFailover } = this.listener;
    const onAvailabilityChange = (available: boolean, cause?: Error): void => {
      this.lastCause = cause ?? this.lastCause;
      onChange?.(available);
      this.reportAvailability();
    };
    const connection = new RedisConnection(
      { ...options, onError, onAvailabilityChange },
      { keyPrefix: this.keys.prefix, onFailover },
    );
    // Subscribing once, before any attempt, leaves no gap between a refusal and its wake-up.
    connection.subscribe(this.keys.channelPrefix + processId, (message) => {
      const [waiterId, fence] = message.split(' ');
      onWake(waiterId!, fence ? Number(fence) : undefined);
    });
    return connection;
  }

  private mostMutexServers(test: (server: RedisConnection) => boolean): boolean {
    return this.mutexServers.filter(test).length > this.mutexServers.length / 2;
  }

  private reportAvailability(): void {
    const available = this.main.available && this.mostMutexServers((server) => server.available);
    if (this.state === 'opening' || available === (this.state === 'up')) return;
    this.state = available ? 'up' : 'down';
    this.options.onAvailabilityChange?.(available, available ? undefined : this.lastCause);
  }
}
