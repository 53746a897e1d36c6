import { LockBusyError, LockUnavailableError } from '../errors.js';
import type { LockCounters, WaitOptions } from '../options.js';
import type { Answer, Claim, Standing, Ticket } from '../store.js';
import { Tickets } from './tickets.js';
import { Waiter } from './waiter.js';

/** The slow timer behind the wake-ups. Asking again also keeps the waiter's place in line. */
const POLL_MS = 250;

export interface Request<C extends Claim> extends Omit<Standing, 'waits'> {
  /** What is asked for, in words, for errors. */
  subject: string;
  /** Requests with the same key want the same thing, so only the first of them need ask. */
  queue: string;
  claim(ticket: Ticket): C;
}

export interface Grant<C extends Claim> {
  claim: C;
  value: number;
  /** When the granted attempt was sent. A lease cannot have begun earlier. */
  askedAt: number;
}

/** Does all waiting. Callers queue in the process first, so one per queue contends in the store. */
export class WaitingRoom {
  readonly tickets = new Tickets();
  private readonly waiters = new Map<string, Waiter>();
  private readonly lastInQueue = new Map<string, Waiter>();
  private onEmpty?: () => void;

  constructor(private readonly counters: LockCounters) {}

  wake(ticketId: string): void {
    this.waiters.get(ticketId)?.wake();
  }

  /** Resolves once every waiter has undone what it began. */
  async cancelAll(reason: Error): Promise<void> {
    for (const waiter of this.waiters.values()) waiter.cancel(reason);
    if (this.waiters.size > 0) await new Promise<void>((resolve) => (this.onEmpty = resolve));
  }

  /** Resolves with the grant, or rejects having left nothing behind. */
  acquire<C extends Claim>(request: Request<C>, options: WaitOptions): Promise<Grant<C>> {
    const { waitMs = Infinity, signal, counted = true } = options;
    signal?.throwIfAborted();
    const { several, nested } = request;
    const ticket = this.tickets.issue({ waits: waitMs > 0, several, nested });
    const waiter = new Waiter(ticket, waitMs, counted);
    const granted = this.wait(request, waiter, waitMs);
    if (!signal) return granted;
    // The caller leaves at once. An attempt in flight is seen to its end, and undone, without it.
    return new Promise((resolve, reject) => {
      const cancel = (): void => {
        waiter.cancel(signal.reason);
        reject(signal.reason as Error);
      };
      signal.addEventListener('abort', cancel, { once: true });
      void granted
        .then((grant) => (signal.aborted ? giveBack(grant.claim) : resolve(grant)), reject)
        .finally(() => signal.removeEventListener('abort', cancel));
    });
  }

  private async wait<C extends Claim>(
    request: Request<C>,
    waiter: Waiter,
    waitMs: number,
  ): Promise<Grant<C>> {
    // A nested caller may have to pass the others, so it cannot queue behind them.
    const queue = request.nested ? `nested:${request.queue}` : request.queue;
    let refused: C | undefined;
    this.enter(queue, waiter);
    try {
      // One whose time runs out in the queue still asks once: only the store can say "busy".
      while (waiter.ahead && waiter.remainingMs > 0) await waiter.sleep();
      const claim = request.claim(waiter.ticket);
      for (;;) {
        const askedAt = performance.now();
        const answer = await attempt(claim, waiter);
        if (answer.granted) return { claim, value: answer.value, askedAt };
        refused = claim;
        if (waiter.remainingMs <= 0) throw new LockBusyError(request.subject, waitMs);
        await waiter.sleep(Math.min(answer.retryInMs || POLL_MS, POLL_MS));
      }
    } catch (error) {
      if (waiter.ticket.waits) refused?.withdraw();
      throw error;
    } finally {
      this.leave(queue, waiter);
    }
  }

  private enter(queue: string, waiter: Waiter): void {
    this.waiters.set(waiter.ticket.id, waiter);
    waiter.ahead = this.lastInQueue.get(queue);
    if (waiter.ahead) waiter.ahead.behind = waiter;
    this.lastInQueue.set(queue, waiter);
  }

  private leave(queue: string, waiter: Waiter): void {
    const { ahead, behind } = waiter;
    this.waiters.delete(waiter.ticket.id);
    if (ahead) ahead.behind = behind;
    // On the next tick, so that a new holder's work starts before its successor's attempt is sent.
    else if (behind) process.nextTick(() => behind.wake());
    if (behind) behind.ahead = ahead;
    else if (ahead) this.lastInQueue.set(queue, ahead);
    else this.lastInQueue.delete(queue);
    if (this.waiters.size === 0) this.onEmpty?.();
    if (waiter.hasSlept && waiter.counted) {
      this.counters.waited++;
      this.counters.waitMs += performance.now() - waiter.startedAt;
    }
  }
}

async function attempt(claim: Claim, waiter: Waiter): Promise<Answer> {
  let answer: Answer;
  try {
    answer = await claim.attempt();
  } catch (cause) {
    throw new LockUnavailableError(cause);
  }
  try {
    waiter.throwIfCancelled();
  } catch (reason) {
    if (answer.granted) await giveBack(claim);
    else claim.withdraw();
    throw reason;
  }
  return answer;
}

/** A release that gets no answer is sent again by the store, so there is nothing to report. */
async function giveBack(claim: Claim): Promise<void> {
  await claim.release().catch(() => {});
}
