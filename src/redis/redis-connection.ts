import { EventEmitter, once } from 'node:events';
import { Redis, type RedisOptions } from 'ioredis';
import { checkWritable } from './check-writable.js';

const DEFAULT_TIMEOUT_MS = 1000;
const MAX_RECONNECT_DELAY_MS = 500;
const HEARTBEAT_MS = 1000;

export interface RedisConnectionOptions {
  redisOptions?: RedisOptions;
  /** How long Redis may stay silent before it counts as down. Default 1,000. */
  commandTimeoutMs?: number;
  /** Called once per transition. The first connection is reported only if it fails. */
  onAvailabilityChange?: (available: boolean, cause?: Error) => void;
  /** For a connection that subscribes, and so cannot run scripts and need not write. */
  listensOnly?: boolean;
  /** Called on each connection, the first too. */
  onReady?: () => void;
}

export type Command<T> = (client: Redis) => Promise<T>;

/**
 * A connection that fails fast and heals by itself. `run` never queues or repeats a command, and one
 * that times out drops the socket, so that later ones fail at once until Redis answers again.
 * An error reply, such as WRONGTYPE, is an answer and not an outage. A server that refuses all
 * writes is one: it is full, or has become a replica, and a new connection may find the primary.
 */
export class RedisConnection {
  /** For listening to events. Commands go through `run`. */
  readonly client: Redis;
  private readonly timeoutMs: number;
  private state: 'new' | 'up' | 'down' | 'closed' = 'new';
  private cause = new Error('Redis is not connected');
  private heartbeat?: NodeJS.Timeout;
  private comeback?: Promise<void>;
  private greeting?: Promise<void>;
  private readonly events = new EventEmitter();
  private readonly owed = new Set<Command<unknown>>();

  constructor(
    url: string,
    private readonly options: RedisConnectionOptions = {},
  ) {
    this.timeoutMs = options.commandTimeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.client = new Redis(url, {
      connectTimeout: 2 * this.timeoutMs,
      disconnectTimeout: 0,
      retryStrategy: (attempt) => Math.min(attempt * 50, MAX_RECONNECT_DELAY_MS),
      ...options.redisOptions,
      lazyConnect: true,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      autoResubscribe: false,
      maxRetriesPerRequest: 0,
    });
    this.client.on('error', (error: Error) => (this.cause = error));
    this.client.on('connect', () => this.limitHandshake());
    this.client.on('ready', () => void (this.greeting = this.greet()));
    this.client.on('close', () => this.markDown());
  }

  get available(): boolean {
    return this.state === 'up';
  }

  /** Waits for the first attempt only, and never rejects: later ones go on in the background. */
  async connect(): Promise<void> {
    if (this.heartbeat || this.state === 'closed') return;
    // An idle socket to a frozen or vanished server looks healthy until something is sent.
    this.heartbeat = setInterval(() => void this.checkUp(), HEARTBEAT_MS).unref();
    await this.client.connect().catch(() => this.markDown());
    await this.greeting;
    await this.ping();
  }

  /** Runs the command, or rejects: at once if Redis is known to be down. */
  run<T>(command: Command<T>): Promise<T> {
    if (!this.available) return Promise.reject(this.cause);
    return new Promise((resolve, reject) => {
      const reply = command(this.client);
      const cancel = this.onSilence(() => reject(this.drop()));
      reply.then(
        (value) => (cancel(), resolve(value)),
        (error: Error) => (cancel(), reject(this.available ? error : this.cause)),
      );
    });
  }

  /** Like `run`, but an outage has it sent again when Redis returns. It must be safe to repeat. */
  async runEventually<T>(command: Command<T>): Promise<T> {
    try {
      return await this.run(command);
    } catch (error) {
      if (this.state === 'down') this.owed.add(command);
      throw error;
    }
  }

  /** Like `run`, but a command whose reply is lost is followed by its undoing, eventually. */
  async runOrUndo<T>(command: Command<T>, undo: Command<unknown>): Promise<T> {
    const sent = this.available;
    try {
      return await this.run(command);
    } catch (error) {
      if (sent && this.state === 'down') this.owed.add(undo);
      throw error;
    }
  }

  /** Like `run`, but asks again if the reply is lost and Redis is soon back. It must be safe to. */
  async runWithRetry<T>(command: Command<T>): Promise<T> {
    const sent = this.available;
    try {
      return await this.run(command);
    } catch (error) {
      if (!sent || this.state !== 'down') throw error;
      await (this.comeback ??= this.awaitComeback());
      return this.run(command);
    }
  }

  /** Lets the commands in flight finish, if Redis is answering. */
  async close(): Promise<void> {
    clearInterval(this.heartbeat);
    await this.ping();
    this.state = 'closed';
    this.cause = new Error('The Redis connection is closed');
    this.client.disconnect();
  }

  /** Replies come in order, so this also waits for all that was sent before. */
  private async ping(): Promise<void> {
    await this.run((client) => client.ping()).catch(() => {});
  }

  private async checkUp(): Promise<void> {
    if (this.options.listensOnly) return this.ping();
    await this.run(checkWritable).catch((error: Error) => this.available && this.drop(error));
  }

  /** After a failure the socket stays, unused, until the handshake's time is up. */
  private async greet(): Promise<void> {
    if (this.options.listensOnly) return this.markUp();
    const { db } = this.client.options;
    try {
      // ioredis goes on in database 0 when its own SELECT fails.
      if (db) await this.client.select(db);
      await checkWritable(this.client);
    } catch (error) {
      if (this.client.status === 'ready') this.cause = error as Error;
      return this.markDown();
    }
    this.markUp();
  }

  private async awaitComeback(): Promise<void> {
    const signal = AbortSignal.timeout(this.timeoutMs);
    await once(this.events, 'up', { signal }).catch(() => {});
    this.comeback = undefined;
  }

  /** After a pause of this process, timers fire before sockets are read: so read them first. */
  private onSilence(action: () => void, ms = this.timeoutMs): () => void {
    let lastLook: NodeJS.Immediate | undefined;
    const timer = setTimeout(() => (lastLook = setImmediate(action)), ms);
    return () => {
      clearTimeout(timer);
      clearImmediate(lastLook);
    };
  }

  /** A frozen server still accepts connections. */
  private limitHandshake(): void {
    const cancel = this.onSilence(() => this.drop(), 2 * this.timeoutMs);
    const done = (): void => {
      cancel();
      this.events.off('up', done);
      this.client.off('close', done);
    };
    this.events.on('up', done);
    this.client.on('close', done);
  }

  private drop(cause = new Error(`Redis did not answer within ${this.timeoutMs} ms`)): Error {
    this.cause = cause;
    this.client.stream.destroy();
    this.markDown();
    return this.cause;
  }

  private markUp(): void {
    if (this.state === 'closed') return;
    const wasDown = this.state === 'down';
    this.state = 'up';
    this.cause = new Error('The connection to Redis was lost');
    const owed = [...this.owed];
    this.owed.clear();
    for (const command of owed) this.runEventually(command).catch(() => {});
    this.events.emit('up');
    this.options.onReady?.();
    if (wasDown) this.options.onAvailabilityChange?.(true);
  }

  private markDown(): void {
    if (this.state === 'down' || this.state === 'closed') return;
    this.state = 'down';
    this.options.onAvailabilityChange?.(false, this.cause);
  }
}
