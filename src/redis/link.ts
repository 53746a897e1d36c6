import type { Redis } from 'ioredis';
import { createClient, destroy, mastersOf, type RedisClient } from './client.js';
import { DEFAULT_TIMEOUT_MS, type RedisConnectionOptions } from './options.js';
import { isReply } from './problems.js';

const MAX_RECONNECT_DELAY_MS = 500;

export type Command<T> = (client: RedisClient) => Promise<T>;

interface LinkHooks {
  /** Rejects if the masters are of no use. It is run after each connect, and by `check`. */
  probe(client: RedisClient, masters: Redis[]): Promise<unknown>;
  /** Called after each connect that passed the probe. */
  onUp?(): void;
  /** Called each time that it goes down. */
  onDown?(cause: Error): void;
}

/** The time from one connect to the first failure after it. */
interface Uptime {
  masters: Redis[];
  /** ioredis rejects with "Connection is closed", and gives the reason only in an event. */
  reason?: Error;
  /** Why it ended, once it has. */
  failure?: Error;
}

/**
 * Keeps an ioredis client connected. When it closes, falls silent or fails the probe, its sockets
 * are destroyed, and commands fail at once until it is connected again. On Sentinel and Cluster
 * that takes a new client, which knows nothing of the old master and so finds the new one.
 */
export class Link {
  readonly timeoutMs: number;
  client: RedisClient;
  state: 'new' | 'up' | 'down' | 'closed' = 'new';
  /** Why it is not up. */
  cause = new Error('Redis is not connected');
  private uptime: Uptime = { masters: [] };
  private failures = 0;
  private retry?: NodeJS.Timeout;

  constructor(
    private readonly options: RedisConnectionOptions,
    private readonly keyPrefix: string,
    private readonly hooks: LinkHooks,
  ) {
    this.timeoutMs = options.commandTimeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.client = this.newClient();
  }

  /** Where Sentinel or Cluster led us. Nothing for a single server, or while it is not up. */
  get masterAddresses(): string | undefined {
    if (this.state !== 'up' || !this.canFailOver) return undefined;
    const addressOf = ({ stream }: Redis): string => `${stream.remoteAddress}:${stream.remotePort}`;
    return this.uptime.masters.map(addressOf).sort().join();
  }

  /** One attempt. If it fails, more follow in the background. */
  async open(): Promise<void> {
    const uptime: Uptime = (this.uptime = { masters: [] });
    if (this.state === 'down' && this.canFailOver) this.client = this.newClient();
    try {
      await this.handshake(uptime);
      uptime.reason = undefined;
      await this.withTimeout(uptime, this.prepareMasters(uptime), 2 * this.timeoutMs);
    } catch (error) {
      this.goDown(
        uptime,
        uptime.reason && !isReply(error as Error) ? uptime.reason : (error as Error),
      );
    }
    if (uptime.failure) return;
    this.state = 'up';
    this.failures = 0;
    this.hooks.onUp?.();
  }

  /** `onFailure` does what a `catch` that throws again would, without the cost of its promise. */
  run<T>(command: Command<T>, onFailure?: (error: Error) => void): Promise<T> {
    try {
      if (this.state !== 'up') throw this.cause;
      return this.withTimeout(this.uptime, command(this.client), this.timeoutMs, onFailure);
    } catch (error) {
      onFailure?.(error as Error);
      return Promise.reject(error as Error);
    }
  }

  /** Runs the probe, and returns whether it passed. If not, it connects again. */
  async check(): Promise<boolean> {
    if (this.state !== 'up') return false;
    const { uptime } = this;
    try {
      await this.run((client) => this.hooks.probe(client, uptime.masters));
      const [before, now] = [uptime.masters, mastersOf(this.client, this.keyPrefix)];
      if (now.length === before.length && now.every((each) => before.includes(each))) return true;
      throw new Error('The Redis Cluster moved our keys to another master');
    } catch (error) {
      this.goDown(uptime, error as Error);
      return false;
    }
  }

  reconnect(cause: Error): void {
    this.goDown(this.uptime, cause);
  }

  /** Lets the commands in flight finish, if Redis is answering. */
  async close(): Promise<void> {
    // Replies come in order, so these are the last. A failure leaves nothing to wait for.
    await Promise.allSettled(this.uptime.masters.map((master) => this.run(() => master.ping())));
    clearTimeout(this.retry);
    this.state = 'closed';
    this.cause = new Error('The Redis connection is closed');
    if (!this.uptime.failure) destroy(this.client);
    this.uptime.failure = this.cause;
  }

  private get canFailOver(): boolean {
    return Boolean(this.options.sentinels ?? this.options.clusterNodes);
  }

  private newClient(): RedisClient {
    const client = createClient(this.options, this.failures);
    const record = (error: Error): void => {
      if (client === this.client) this.uptime.reason ??= error;
    };
    client.on('error', record);
    client.on('node error', record);
    return client;
  }

  /** A frozen server still accepts a socket, so the steps after that need a limit too. */
  private async handshake(uptime: Uptime): Promise<void> {
    const { client } = this;
    const ready = client.connect();
    let onConnect!: () => void;
    const connected = new Promise<void>((resolve) => (onConnect = resolve));
    client.once('connect', onConnect);
    try {
      await this.withTimeout(uptime, Promise.race([connected, ready]), 2 * this.timeoutMs);
    } finally {
      client.off('connect', onConnect);
    }
    await this.withTimeout(uptime, ready, 2 * this.timeoutMs);
  }

  private async prepareMasters(uptime: Uptime): Promise<void> {
    const { client } = this;
    const masters = (uptime.masters = mastersOf(client, this.keyPrefix));
    if (masters.length === 0) throw new Error('The Redis Cluster has no master for our keys');
    const prepare = async (master: Redis): Promise<void> => {
      master.once('close', () => {
        this.goDown(uptime, uptime.reason ?? new Error('The connection to Redis was lost'));
      });
      // A Cluster connects to a node only when it is first used.
      if (master.status === 'wait') await master.connect();
      // ioredis goes on in database 0 when its own SELECT fails.
      if (master.options.db) await master.select(master.options.db);
    };
    await Promise.all(masters.map(prepare));
    await this.hooks.probe(client, masters);
  }

  /** Goes down if the reply takes longer than `ms`. */
  private withTimeout<T>(
    uptime: Uptime,
    reply: Promise<T>,
    ms: number,
    onFailure?: (error: Error) => void,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      let failed = false;
      const fail = (error: Error): void => {
        if (!failed) onFailure?.(error);
        failed = true;
        reject(error);
      };
      const giveUp = (): void => {
        const silence = new Error(`Redis did not answer within ${this.timeoutMs} ms`);
        this.goDown(uptime, silence);
        fail(silence);
      };
      // After a pause of this process, timers fire before sockets are read. So read them first.
      let lastLook: NodeJS.Immediate | undefined;
      const timer = setTimeout(() => (lastLook = setImmediate(giveUp)), ms);
      const stop = (): void => {
        clearTimeout(timer);
        clearImmediate(lastLook);
      };
      reply.then(
        (value) => {
          stop();
          resolve(value);
        },
        (error: Error) => {
          stop();
          fail(uptime.failure ?? error);
        },
      );
    });
  }

  private goDown(uptime: Uptime, cause: Error): void {
    if (uptime.failure) return;
    this.cause = uptime.failure = cause;
    this.state = 'down';
    destroy(this.client);
    const { retryStrategy = backOff } = this.options.redisOptions ?? {};
    const delayMs = retryStrategy?.(++this.failures);
    if (typeof delayMs === 'number') this.retry = setTimeout(() => void this.open(), delayMs);
    this.hooks.onDown?.(cause);
  }
}

function backOff(failures: number): number {
  return Math.min(failures * 50, MAX_RECONNECT_DELAY_MS);
}
