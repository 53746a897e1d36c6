import type { Redis } from 'ioredis';
import { createClient, destroy, mastersOf, type RedisClient } from './client.js';
import { DEFAULT_TIMEOUT_MS, type RedisConnectionOptions } from './options.js';
import { isReply } from './problems.js';

const MAX_RECONNECT_DELAY_MS = 500;

export type Command<T> = (client: RedisClient) => Promise<T>;

export interface LinkHooks {
  /** Rejects if the masters are of no use. It is run on each new client, and by `check`. */
  probe(client: RedisClient, masters: Redis[]): Promise<unknown>;
  /** Called for each new client that passed the probe. */
  onUp?(): void;
  /** Called for each client that was given up. */
  onDown?(cause: Error): void;
}

/**
 * Keeps one working ioredis client. A client that closes, falls silent or fails the probe is
 * destroyed, and commands fail at once until a new one works. Starting afresh is also how the new
 * master is found after a failover, on Sentinel and on Cluster alike.
 */
export class Link {
  readonly timeoutMs: number;
  state: 'new' | 'up' | 'down' | 'closed' = 'new';
  /** Why it is not up. */
  cause = new Error('Redis is not connected');
  private client?: RedisClient;
  private masters: Redis[] = [];
  private failures = 0;
  private retry?: NodeJS.Timeout;

  constructor(
    private readonly options: RedisConnectionOptions,
    private readonly keyPrefix: string,
    private readonly hooks: LinkHooks,
  ) {
    this.timeoutMs = options.commandTimeoutMs ?? DEFAULT_TIMEOUT_MS;
  }

  /** Where Sentinel or Cluster led us. Nothing for a single server, or while it is not up. */
  get masterAddresses(): string | undefined {
    const { sentinels, clusterNodes } = this.options;
    if (this.state !== 'up' || !(sentinels ?? clusterNodes)) return undefined;
    const addresses = this.masters.map(
      ({ stream }) => `${stream.remoteAddress}:${stream.remotePort}`,
    );
    return addresses.sort().join();
  }

  /** One attempt. If it fails, more follow in the background. */
  async open(): Promise<void> {
    const client = (this.client = createClient(this.options, this.failures));
    // ioredis rejects with "Connection is closed", and gives the reason only in an event.
    let reason: Error | undefined;
    client.on('error', (error: Error) => (reason ??= error));
    client.on('node error', (error: Error) => (reason = error));
    try {
      await this.handshake(client);
      reason = undefined;
      const masters = mastersOf(client, this.keyPrefix);
      if (masters.length === 0) throw new Error('The Redis Cluster has no master for our keys');
      for (const master of masters) {
        master.once('close', () => {
          this.drop(client, reason ?? new Error('The connection to Redis was lost'));
        });
      }
      await this.limit(client, this.greet(client, masters), 2 * this.timeoutMs);
      this.masters = masters;
    } catch (error) {
      this.drop(client, reason && !isReply(error as Error) ? reason : (error as Error));
    }
    if (this.client !== client) return;
    this.state = 'up';
    this.failures = 0;
    this.hooks.onUp?.();
  }

  run<T>(command: Command<T>): Promise<T> {
    if (this.state !== 'up') return Promise.reject(this.cause);
    try {
      return this.limit(this.client!, command(this.client!), this.timeoutMs);
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  /** Runs the probe, and returns whether it passed. If not, the client is replaced. */
  async check(): Promise<boolean> {
    const { client, masters } = this;
    if (!client || this.state !== 'up') return false;
    try {
      await this.run(() => this.hooks.probe(client, masters));
      const now = mastersOf(client, this.keyPrefix);
      if (now.length === masters.length && now.every((each) => masters.includes(each))) return true;
      throw new Error('The Redis Cluster moved our keys to another master');
    } catch (error) {
      this.drop(client, error as Error);
      return false;
    }
  }

  reconnect(cause: Error): void {
    if (this.client) this.drop(this.client, cause);
  }

  /** Lets the commands in flight finish, if Redis is answering. */
  async close(): Promise<void> {
    // Replies come in order, so these are the last. A failure leaves nothing to wait for.
    await Promise.allSettled(this.masters.map((master) => this.run(() => master.ping())));
    this.state = 'closed';
    this.cause = new Error('The Redis connection is closed');
    clearTimeout(this.retry);
    if (this.client) destroy(this.client);
    this.client = undefined;
  }

  /** A frozen server still accepts a socket, so the steps after that need a limit too. */
  private async handshake(client: RedisClient): Promise<void> {
    const ready = client.connect();
    const connected = new Promise((resolve) => client.once('connect', resolve));
    await this.limit(client, Promise.race([connected, ready]), 2 * this.timeoutMs);
    await this.limit(client, ready, 2 * this.timeoutMs);
  }

  private async greet(client: RedisClient, masters: Redis[]): Promise<void> {
    for (const master of masters.filter(({ options }) => options.db)) {
      // ioredis goes on in database 0 when its own SELECT fails.
      await master.select(master.options.db!);
    }
    // A Cluster connects to a node only when it is first used.
    await Promise.all(masters.filter(({ status }) => status === 'wait').map((m) => m.connect()));
    await this.hooks.probe(client, masters);
  }

  /** Gives the client up if the reply takes longer than `ms`. */
  private limit<T>(client: RedisClient, reply: Promise<T>, ms: number): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        const silence = new Error(`Redis did not answer within ${this.timeoutMs} ms`);
        this.drop(client, silence);
        reject(silence);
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
          reject(this.client === client ? error : this.cause);
        },
      );
    });
  }

  private drop(client: RedisClient, cause: Error): void {
    if (this.client !== client) return;
    this.client = undefined;
    this.state = 'down';
    this.cause = cause;
    destroy(client);
    const { retryStrategy = backOff } = this.options.redisOptions ?? {};
    const delayMs = retryStrategy?.(++this.failures);
    if (typeof delayMs === 'number') this.retry = setTimeout(() => void this.open(), delayMs);
    this.hooks.onDown?.(cause);
  }
}

function backOff(failures: number): number {
  return Math.min(failures * 50, MAX_RECONNECT_DELAY_MS);
}
