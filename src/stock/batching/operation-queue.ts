import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { DatabaseHealth } from '../../platform/database/database-health.js';
import { Problem } from '../../platform/problem.js';
import type { Operation, Success } from '../operations/operation.js';
import { StockCounters, type Outcome } from '../stock-counters.js';
import type { Ticket } from './lane.js';
import { Lanes } from './lanes.js';

/** A caller hears within five seconds, however many slow batches are ahead. */
const DEADLINE_MS = 4250;

/** The way in for every change of stock. It bounds how many operations wait, and for how long. */
@Injectable()
export class OperationQueue {
  private weight = 0;

  constructor(
    private readonly lanes: Lanes,
    private readonly health: DatabaseHealth,
    private readonly counters: StockCounters,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Resolves once the operation is committed. After a 503 it may or may not have been applied. */
  async submit(operation: Operation, spentMs = 0): Promise<Success> {
    const { kind } = operation.request;
    try {
      this.health.assertAvailable();
      const success = await this.enqueue(operation, DEADLINE_MS - spentMs);
      this.counters.record(kind, success.replayed ? 'replayed' : 'applied');
      return success;
    } catch (error) {
      this.counters.record(kind, outcomeOf(error));
      throw error;
    }
  }

  private enqueue(operation: Operation, deadlineMs: number): Promise<Success> {
    const lane = this.lanes.choose(operation.skus);
    const limit = this.settings.STOCK_QUEUE_LIMIT;
    // Half for one lane, so that a rush on one SKU leaves room for the others.
    if (this.weight >= limit || lane.weight >= limit / 2) {
      throw Problem.overloaded('Too many stock operations are waiting. Try again shortly.');
    }
    return new Promise((resolve, reject) => {
      const answer = (result: Success | Error): void => {
        if (!ticket.lane) return;
        ticket.lane.remove(ticket);
        ticket.lane = undefined;
        clearTimeout(deadline);
        this.weight -= weight;
        this.counters.queueLength--;
        if (result instanceof Error) reject(result);
        else resolve(result);
      };
      const deadline = setTimeout(() => answer(tooSlow()), Math.max(1, Math.round(deadlineMs)));
      const weight = Math.ceil(operation.skus.length / 10);
      const ticket: Ticket = { operation, weight, answer, misses: 0, busySkus: [] };
      this.weight += weight;
      this.counters.queueLength++;
      lane.add(ticket);
    });
  }
}

function outcomeOf(error: unknown): Outcome {
  return error instanceof Problem && error.status < 500 ? 'refused' : 'failed';
}

function tooSlow(): Problem {
  const detail =
    'The operation did not finish in time, and may yet be applied. Repeat the request.';
  return new Problem(503, 'database_busy', detail);
}
