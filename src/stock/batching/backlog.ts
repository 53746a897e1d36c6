import { Inject, Injectable } from '@nestjs/common';
import { detached } from '../../platform/async.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { Overload } from '../../platform/overload.js';
import { Problem } from '../../platform/problem.js';
import type { Success } from '../operations/operation.js';
import { StockCounters } from '../stock-counters.js';
import type { PendingOperation } from './pending-operation.js';

const CHECK_DEADLINES_MS = 100;

/** All operations that await their answer. It bounds how many they are, and how long they wait. */
@Injectable()
export class Backlog {
  private readonly operations = new Set<PendingOperation>();
  private weight = 0;
  private contendedWeight = 0;
  /** One timer for all: a timer each would cost a busy replica a share of its orders. */
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly counters: StockCounters,
    private readonly overload: Overload,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  get isMostlyContended(): boolean {
    return this.contendedWeight > this.weight / 2;
  }

  /** Takes the operation in, or answers it with 503 and returns false. */
  admit(pending: PendingOperation): boolean {
    const limit = this.settings.STOCK_QUEUE_LIMIT;
    // Hot SKUs get half, so that a rush on them leaves room for the others.
    const isFull = this.weight >= limit || (pending.contended && this.contendedWeight >= limit / 2);
    this.operations.add(pending);
    this.weigh(pending, +1);
    if (isFull) {
      this.overload.record('stock_queue_full');
      this.answer(pending, queueFull());
    } else {
      this.timer ??= detached(() => setInterval(() => this.failLate(), CHECK_DEADLINES_MS).unref());
    }
    return !isFull;
  }

  markContended(pending: PendingOperation): void {
    if (!pending.contended) this.contendedWeight += pending.weight;
    pending.contended = true;
  }

  /** Only the first answer counts: a batch may end after its operation's deadline. */
  answer(pending: PendingOperation, result: Success | Error): void {
    if (!this.operations.delete(pending)) return;
    pending.answered = true;
    this.weigh(pending, -1);
    this.counters.record(pending.operation.request, result);
    if (result instanceof Error) pending.reject(result);
    else pending.resolve(result);
  }

  private weigh({ weight, contended }: PendingOperation, sign: 1 | -1): void {
    this.weight += sign * weight;
    if (contended) this.contendedWeight += sign * weight;
    this.counters.queueLength = this.operations.size;
  }

  /** Each operation fails at its own deadline, and never because an older one did. */
  private failLate(): void {
    const now = performance.now();
    for (const pending of this.operations) {
      if (pending.deadline > now) continue;
      this.overload.record('stock_deadline');
      this.answer(pending, tooSlow());
    }
    if (this.operations.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }
}

function queueFull(): Problem {
  return Problem.overloaded('Too many stock operations are waiting. Try again shortly.');
}

function tooSlow(): Problem {
  const detail =
    'The operation did not finish in time, and may yet be applied. Repeat the request.';
  return new Problem(503, 'database_busy', detail);
}
