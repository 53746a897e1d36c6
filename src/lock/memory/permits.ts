import type { Attempt, PermitRequest, PermitAcquisition, Waiter } from '../store.js';
import type { WaitQueues } from './wait-queues.js';

export class MemoryPermits {
  private readonly used = new Map<string, number>();
  /** When a writer last released while others waited. Readers from before then skip the queue. */
  private readonly reopenedAt = new Map<string, number>();

  constructor(
    private readonly queues: WaitQueues,
    private readonly nextFence: () => number,
  ) {}

  acquisition(request: PermitRequest, waiter: Waiter): PermitAcquisition {
    let held = request.permits;
    const keep = async (permits: number): Promise<boolean> => {
      this.add(request.resource, permits - held);
      if (request.readWrite && held === request.limit) this.reopen(request.resource);
      else this.queues.wakeFirst(request.resource);
      held = permits;
      return true;
    };
    return {
      attempt: async () => this.attempt(request, waiter),
      renew: async () => true,
      cancel: () => this.leaveQueue(request.resource, waiter),
      downgrade: () => keep(1),
      release: () => keep(0),
    };
  }

  private attempt({ resource, permits, limit }: PermitRequest, waiter: Waiter): Attempt {
    const fits = (this.used.get(resource) ?? 0) + permits <= limit;
    const skipsQueue = permits < limit && waiter.arrivedAt <= (this.reopenedAt.get(resource) ?? 0);
    if (!fits || (!skipsQueue && this.queues.mustYield(resource, waiter))) {
      this.queues.join(resource, waiter);
      return { granted: false };
    }
    this.add(resource, permits);
    this.leaveQueue(resource, waiter);
    return { granted: true, value: this.nextFence() };
  }

  private add(resource: string, permits: number): void {
    const used = (this.used.get(resource) ?? 0) + permits;
    if (used > 0) this.used.set(resource, used);
    else this.used.delete(resource);
  }

  private reopen(resource: string): void {
    if (this.queues.first(resource)) this.reopenedAt.set(resource, (Date.now() + 1) * 1000);
    this.queues.wakeAll(resource);
  }

  private leaveQueue(resource: string, waiter: Waiter): void {
    this.queues.leave(resource, waiter);
    if (this.queues.first(resource)) this.queues.wakeFirst(resource);
    else this.reopenedAt.delete(resource);
  }
}
