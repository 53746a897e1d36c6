import { EventEmitter, once } from 'node:events';
import type { Redis } from 'ioredis';
import type { RedisClient } from './client.js';
import { Link, type Command } from './link.js';
import { checkOptions, DEFAULT_SLOW_MS, type RedisConnectionOptions } from './options.js';
import { denialOf, Denials, isReply, outageOf, refusesWrites, slownessOf } from './problems.js';
import type { RedisProblem } from './problems.js';
import { SlowBreaker } from './slow-breaker.js';

const HEARTBEAT_MS = 1000;
/** The most commands that are kept for when Redis returns. */
export const MAX_OWED = 10_000;
/** Writes nothing. But with this first line, Redis refuses it whenever it would refuse a write. */
const PROBE = '#!lua\nreturn 1';

export interface RedisUse {
  /**
   * What the caller's keys begin with; it is not added to them. If it has a hash tag, only the
   * master of that tag need be up.
   */
  keyPrefix: string;
  /** Fail at once while Redis is slow, as while it is down. For work that is correct without it. */
  skipWhenSlow?: boolean;
  /** Sentinel or Cluster has given our keys another master, which may lack the latest writes. */
  onFailover?: () => void;
}

/**
 * A connection to one server, Sentinel or Cluster, which fails fast and heals by itself.
 *
 * An error reply, such as WRONGTYPE, is an answer and not an outage. A server that refuses all
 * writes is an outage: it is full, or has become a replica, and a new client may find the master.
 */
export class RedisConnection {
  private readonly link: Link;
  private readonly subscribers: Link[] = [];
  private readonly breaker: SlowBreaker;
  private readonly slowness: RedisProblem;
  private readonly denials = new Denials();
  private readonly owed = new Set<Command<unknown>>();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private heartbeat?: NodeJS.Timeout;
  private beating = false;
  private masterAddresses?: string;
  private reported?: RedisProblem;

  constructor(
    private readonly options: RedisConnectionOptions,
    private readonly use: RedisUse,
  ) {
    checkOptions(options, use.keyPrefix);
    const { slowMs = DEFAULT_SLOW_MS } = options;
    this.breaker = new SlowBreaker(slowMs);
    this.slowness = slownessOf(slowMs);
    this.link = new Link(options, use.keyPrefix, {
      probe: (client, masters) => this.probe(client, masters),
      onUp: () => this.resume(),
      onDown: () => this.report(),
    });
  }

  /**
   * For a library that takes a client. What it sends has no time limit but the heartbeat's. On a
   * single server this is always the same object.
   */
  get client(): RedisClient {
    return this.link.client;
  }

  get available(): boolean {
    return this.link.state === 'up';
  }

  /** Whether Redis answers so late that work which can do without it should. */
  get slow(): boolean {
    return this.breaker.open;
  }

  /**
   * Listens on a socket of its own; call it before `connect`. Messages are missed during an outage.
   * On Cluster it listens on the master of the key prefix, since PUBLISH counts only the
   * subscribers of the node that runs it.
   */
  subscribe(channel: string, listener: (message: string) => void): void {
    const onMessage = (_: string, message: string): void => listener(message);
    const subscriber = new Link(this.options, this.use.keyPrefix, {
      // Subscribing again changes nothing, so it also serves as the heartbeat.
      probe: (_, [master]) => {
        if (master!.listenerCount('message') === 0) master!.on('message', onMessage);
        return this.checkRight('channel', master!.subscribe(channel));
      },
    });
    this.subscribers.push(subscriber);
  }

  /** Waits for the first attempt only, and does not reject if Redis is down. */
  async connect(): Promise<void> {
    if (this.heartbeat || this.link.state === 'closed') return;
    // An idle socket to a frozen or vanished server looks healthy until something is sent.
    this.heartbeat = setInterval(() => void this.beat(), HEARTBEAT_MS).unref();
    await Promise.all([this.link, ...this.subscribers].map((link) => link.open()));
    this.report();
  }

  /** Runs the command once, or rejects: at once if Redis is known to be down. */
  run<T>(command: Command<T>, onFailure?: () => void): Promise<T> {
    if (this.use.skipWhenSlow && this.slow && this.available)
      return Promise.reject(this.slowness.error);
    return this.link.run(command, (error) => {
      const denial = denialOf(error);
      if (denial) this.denials.recordCommand(denial);
      this.report();
      onFailure?.();
    });
  }

  /** Like `run`, for a caller that does not wait. A failure goes to `onError`. */
  runInBackground(command: Command<unknown>): void {
    this.run(command).catch((error: Error) => this.options.onError?.(error));
  }

  /** Like `run`, but an outage has it sent again when Redis returns. It must be safe to repeat. */
  runEventually<T>(command: Command<T>): Promise<T> {
    return this.run(command, () => {
      if (this.link.state === 'down') this.owe(command);
    });
  }

  /** Like `run`, but if the reply is lost, `undo` is sent when Redis returns. */
  runOrUndo<T>(command: Command<T>, undo: Command<unknown>): Promise<T> {
    const sent = this.available;
    return this.run(command, () => {
      if (sent && this.link.state === 'down') this.owe(undo);
    });
  }

  /** Like `run`, but asks again if the reply is lost and Redis is soon back. It must be safe to. */
  async runWithRetry<T>(command: Command<T>): Promise<T> {
    const sent = this.available;
    try {
      return await this.run(command);
    } catch (error) {
      if (!sent || this.link.state !== 'down') throw error;
      const signal = AbortSignal.timeout(this.link.timeoutMs);
      await once(this.events, 'up', { signal }).catch(() => Promise.reject(error as Error));
      return this.run(command);
    }
  }

  /** Lets the commands in flight finish, if Redis is answering. */
  async close(): Promise<void> {
    clearInterval(this.heartbeat);
    await Promise.all([this.link, ...this.subscribers].map((link) => link.close()));
    if (this.owed.size === 0) return;
    this.options.onError?.(new Error(`Closed with ${this.owed.size} commands still owed to Redis`));
    this.owed.clear();
  }

  private owe(command: Command<unknown>): void {
    if (this.owed.size < MAX_OWED) this.owed.add(command);
    else this.options.onError?.(new Error(`Dropped a command: Redis is owed ${MAX_OWED} already`));
  }

  private resume(): void {
    const before = this.masterAddresses;
    this.masterAddresses = this.link.masterAddresses;
    const owed = [...this.owed];
    this.owed.clear();
    for (const command of owed) {
      this.runEventually(command).catch((error: Error) => this.options.onError?.(error));
    }
    if (before && before !== this.masterAddresses) this.use.onFailover?.();
    this.events.emit('up');
    this.report();
  }

  private async beat(): Promise<void> {
    for (const subscriber of this.subscribers) this.checkSubscriber(subscriber);
    if (this.beating) return;
    this.beating = true;
    await this.breaker.measure(() => this.link.check());
    this.beating = false;
    this.report();
  }

  private checkSubscriber(subscriber: Link): void {
    const [listensAt, keysAt] = [subscriber.masterAddresses, this.link.masterAddresses];
    if (listensAt && keysAt && listensAt !== keysAt) {
      subscriber.reconnect(new Error('The subscription was on a former master'));
    } else if (subscriber.state === 'up') {
      void subscriber.check();
    } else if (this.available) {
      // An outage of both sockets is reported as an outage.
      this.options.onError?.(subscriber.cause);
    }
  }

  /** Redis checks our rights on a script's keys, and Cluster redirects it, even if it uses none. */
  private probe(client: RedisClient, masters: Redis[]): Promise<unknown> {
    const replies = [client.eval(PROBE, 1, `${this.use.keyPrefix}probe`)];
    if (masters.length > 1) replies.push(...masters.map((master) => master.eval(PROBE, 0)));
    return this.checkRight('keys', Promise.all(replies));
  }

  /** A denial is no outage: a new client would be denied too, and other commands may still work. */
  private async checkRight(check: 'keys' | 'channel', reply: Promise<unknown>): Promise<void> {
    let denial: RedisProblem | undefined;
    try {
      await reply;
    } catch (error) {
      if (!isReply(error as Error) || refusesWrites(error as Error)) throw error;
      // Any other error shows that Redis answers. Before 7.0, it cannot compile the probe.
      denial = denialOf(error as Error);
    }
    this.denials.recordCheck(check, denial);
  }

  private get problem(): RedisProblem | undefined {
    if (!this.available) return outageOf(this.link.cause);
    return this.denials.current ?? (this.slow ? this.slowness : undefined);
  }

  /** Tells the caller what has changed. */
  private report(): void {
    if (this.link.state === 'new' || this.link.state === 'closed') return;
    const [before, now] = [this.reported, this.problem];
    if (before?.cause === now?.cause) return;
    this.reported = now;
    this.options.onProblem?.(now);
    const [wasDown, isDown] = [before?.kind === 'down', now?.kind === 'down'];
    if (isDown && !wasDown) this.options.onAvailabilityChange?.(false, this.link.cause);
    if (wasDown && !isDown) this.options.onAvailabilityChange?.(true);
  }
}
