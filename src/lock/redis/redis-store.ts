import type { LockModuleOptions } from '../options.js';
import type { LatchState, LeasedClaim, LockStore, SemaphoreState } from '../store.js';
import type { Share, ShareClaim, Ticket, Wake } from '../store.js';
import { redisLatch } from './latch.js';
import { RedisConnection } from '../../redis/redis-connection.js';
import { RedisMutex } from './redis-mutex.js';
import { redisSemaphore } from './semaphore.js';
import { redisShare } from './share.js';

/** Keeps the mutex on the quorum, if there is one, and everything else on the main server. */
export class RedisStore implements LockStore {
  private readonly root: string;
  private readonly main: RedisConnection;
  private readonly mutexes: RedisMutex;
  private readonly connections: RedisConnection[] = [];
  private state: 'opening' | 'up' | 'down' = 'opening';
  private lastCause?: Error;

  constructor(
    mainUrl: string,
    private readonly options: LockModuleOptions,
    private readonly issuer: string,
    private readonly wake: Wake,
  ) {
    this.root = `${options.keyPrefix ?? ''}lock:`;
    this.main = this.addServer(mainUrl);
    const quorum = options.redlockUrls?.length ? options.redlockUrls : [mainUrl];
    this.mutexes = new RedisMutex(
      quorum.map((url) => (url === mainUrl ? this.main : this.addServer(url))),
    );
  }

  async open(): Promise<void> {
    await Promise.all(this.connections.map((connection) => connection.connect()));
    this.state = 'up';
    this.reportAvailability();
  }

  async close(): Promise<void> {
    await Promise.all(this.connections.map((connection) => connection.close()));
  }

  mutex(names: string[], ticket: Ticket, leaseMs: number): LeasedClaim {
    const keys = names.map((name) => `${this.root}mutex:${name}`);
    return this.mutexes.claim([...keys, `${this.root}ticket:${ticket.id}`], leaseMs);
  }

  share(share: Share, ticket: Ticket, leaseMs: number): ShareClaim {
    return redisShare(this.main, this.root, share, ticket, leaseMs);
  }

  semaphore(name: string): SemaphoreState {
    return redisSemaphore(this.main, this.root, name);
  }

  latch(name: string): LatchState {
    return redisLatch(this.main, this.root, name);
  }

  /** Sets up two connections, one for commands, which it returns, and one for wake-ups. */
  private addServer(url: string): RedisConnection {
    const { commandTimeoutMs } = this.options;
    // ioredis would put its own prefix on keys but not on channels.
    const redisOptions = { ...this.options.redisOptions, keyPrefix: '' };
    const commands: RedisConnection = new RedisConnection(url, {
      redisOptions,
      commandTimeoutMs,
      onAvailabilityChange: (available, cause) => {
        this.lastCause = cause ?? this.lastCause;
        if (commands !== this.main) this.options.onMemberChange?.(new URL(url).host, available);
        this.reportAvailability();
      },
    });
    const channel = `${this.root}wake:${this.issuer}`;
    const subscriber: RedisConnection = new RedisConnection(url, {
      redisOptions,
      commandTimeoutMs,
      listensOnly: true,
      // Waiters poll as well, so being without the subscription only costs them time.
      onReady: () => void subscriber.run((client) => client.subscribe(channel)).catch(() => {}),
    });
    subscriber.client.on('message', (_: string, ticketId: string) => this.wake(ticketId));
    this.connections.push(commands, subscriber);
    return commands;
  }

  private reportAvailability(): void {
    const available = this.main.available && this.mutexes.available;
    if (this.state === 'opening' || available === (this.state === 'up')) return;
    this.state = available ? 'up' : 'down';
    this.options.onAvailabilityChange?.(available, available ? undefined : this.lastCause);
  }
}
