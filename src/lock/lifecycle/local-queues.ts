import { randomBytes } from 'node:crypto';
import { LockBusyError, LockUnavailableError } from '../errors.js';
import type { LockCounters, WaitOptions } from '../options.js';
import type { Acquisition, Attempt, Waiter } from '../store.js';
import { PendingCall } from './pending-call.js';

/** A waiter tries this often in case its wake-up is lost, which also keeps the wait queue alive. */
const POLL_MS = 250;

export interface Request<A extends Acquisition> extends Pick<Waiter, 'severalNames' | 'nested'> {
  /** What is asked for, in words, for errors. */
  subject: string;
  /** Requests in the same local queue want the same thing, so only the first asks the store. */
  queue: string;
  acceptsHandOver?: boolean;
  /** Ends the wait as soon as it is true. */
  isTooSlow?(): boolean;
  start(waiter: Waiter): A;
}

export interface Grant<A extends Acquisition> {
  acquisition: A;
  value: number;
  /** On the monotonic clock. The lease cannot have begun earlier. */
  askedAt: number;
  handedOver?: boolean;
}

/** Does all waiting. Calls queue in the process, and the first of each queue waits in the store. */
export class LocalQueues {
  readonly processId = randomBytes(12).toString('hex');
  private readonly calls = new Map<string, PendingCall>();
  private readonly lastInQueue = new Map<string, PendingCall>();
  private lastArrival = 0;
  private onEmpty?: () => void;

  constructor(
    private readonly counters: LockCounters,
    private readonly onError: (error: Error) => void,
  ) {}

  wake(waiterId: string, fence?: number): void {
    const call = this.calls.get(waiterId);
    if (!call) return;
    call.handedFence ??= fence;
    call.wake();
  }

  /** Resolves once every call has undone what it began. */
  async cancelAll(reason: Error): Promise<void> {
    for (const call of this.calls.values()) call.cancel(reason);
    if (this.calls.size > 0) await new Promise<void>((resolve) => (this.onEmpty = resolve));
  }

  /** Resolves with the grant, or rejects having left nothing behind. */
  acquire<A extends Acquisition>(request: Request<A>, options: WaitOptions): Promise<Grant<A>> {
    const { waitMs = Infinity, signal, counted = true } = options;
    signal?.throwIfAborted();
    const call = new PendingCall(this.newWaiter(request, waitMs > 0), waitMs, counted);
    const granted = this.wait(request, call);
    if (!signal) return granted;
    // An abort rejects at once. An attempt in flight runs to its end, and a grant is released.
    return new Promise((resolve, reject) => {
      const cancel = (): void => {
        call.cancel(signal.reason);
        reject(signal.reason as Error);
      };
      signal.addEventListener('abort', cancel, { once: true });
      void granted
        .then((grant) => (signal.aborted ? this.undo(grant.acquisition) : resolve(grant)), reject)
        .finally(() => signal.removeEventListener('abort', cancel));
    });
  }

  private newWaiter(request: Request<Acquisition>, waits: boolean): Waiter {
    const { severalNames, nested, acceptsHandOver } = request;
    const arrivedAt = Math.max(this.lastArrival + 1, Date.now() * 1000);
    this.lastArrival = arrivedAt;
    // The Lua scripts read these back out of the id.
    let flags = waits ? 'W' : '';
    if (severalNames) flags += 'S';
    if (nested) flags += 'N';
    if (acceptsHandOver) flags += 'H';
    const id = `${this.processId}:${arrivedAt}:${flags}`;
    return { id, arrivedAt, waits, severalNames, nested };
  }

  private async wait<A extends Acquisition>(
    request: Request<A>,
    call: PendingCall,
  ): Promise<Grant<A>> {
    // A nested caller may have to pass the others, so it cannot queue behind them.
    const queue = request.nested ? `nested:${request.queue}` : request.queue;
    let refused: A | undefined;
    this.join(queue, call);
    try {
      // A call whose time runs out here still makes one attempt: only the store can say "busy".
      while (call.ahead && call.remainingMs > 0 && !request.isTooSlow?.()) await call.sleep();
      const acquisition = request.start(call.waiter);
      const firstAskedAt = performance.now();
      for (let askedAt = firstAskedAt; ; askedAt = performance.now()) {
        // A hand-over's short lease began after our first attempt, and we know no more than that:
        // 1. A release hands us the lock, and its message is delayed.
        // 2. That lease ends, another process takes the lock, and our next attempt is refused.
        // 3. The message arrives.
        // So it counts only soon after the first attempt. Later, an attempt finds out who holds.
        if (call.handedFence && askedAt - firstAskedAt < POLL_MS) {
          this.counters.acquired++;
          return { acquisition, value: call.handedFence, askedAt: firstAskedAt, handedOver: true };
        }
        if (request.isTooSlow?.()) throw new LockUnavailableError('Redis is slow');
        let attempt: Attempt;
        try {
          attempt = await acquisition.attempt();
        } catch (cause) {
          throw new LockUnavailableError(cause);
        }
        if (attempt.granted) {
          if (call.cancelled) {
            await this.undo(acquisition);
            throw call.cancelled.reason;
          }
          this.counters.acquired++;
          return { acquisition, value: attempt.value, askedAt };
        }
        refused = acquisition;
        if (call.cancelled) throw call.cancelled.reason;
        if (call.remainingMs <= 0) throw new LockBusyError(request.subject, call.waitMs);
        await call.sleep(Math.min(attempt.retryInMs || POLL_MS, POLL_MS));
      }
    } catch (error) {
      if (error instanceof LockBusyError) this.counters.busy++;
      if (error instanceof LockUnavailableError) this.counters.unavailable++;
      if (call.waiter.waits) refused?.cancel();
      throw error;
    } finally {
      this.leave(queue, call);
    }
  }

  private async undo(acquisition: Acquisition): Promise<void> {
    await acquisition.release().catch(this.onError);
  }

  private join(queue: string, call: PendingCall): void {
    this.calls.set(call.waiter.id, call);
    call.ahead = this.lastInQueue.get(queue);
    if (call.ahead) call.ahead.behind = call;
    this.lastInQueue.set(queue, call);
  }

  private leave(queue: string, call: PendingCall): void {
    const { ahead, behind } = call;
    this.calls.delete(call.waiter.id);
    if (ahead) ahead.behind = behind;
    // On the next tick, so that a new holder's work starts before its successor's attempt is sent.
    else if (behind) process.nextTick(() => behind.wake());
    if (behind) behind.ahead = ahead;
    else if (ahead) this.lastInQueue.set(queue, ahead);
    else this.lastInQueue.delete(queue);
    if (this.calls.size === 0) this.onEmpty?.();
    if (call.hasSlept && call.counted) {
      this.counters.waited++;
      this.counters.waitMs += performance.now() - call.startedAt;
    }
  }
}
