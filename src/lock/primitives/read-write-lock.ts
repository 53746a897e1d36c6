import { checkName, MAX_INTEGER } from '../checks.js';
import { LockUpgradeError } from '../errors.js';
import type { LeaseRequest, Lifecycle } from '../lifecycle/lifecycle.js';
import type { HeldLock } from '../lifecycle/sections.js';
import type { LockOptions, Work, WriteHold } from '../options.js';
import type { PermitAcquisition } from '../store.js';

/** Leased permits, of which a reader takes one and a writer all. */
export class ReadWriteLock {
  private readonly subject: string;
  private readonly reading: string;
  private readonly writing: string;

  constructor(
    private readonly lifecycle: Lifecycle,
    private readonly name: string,
  ) {
    checkName(name);
    this.subject = `the read-write lock ${JSON.stringify(name)}`;
    this.reading = `read:${name}`;
    this.writing = `write:${name}`;
  }

  read<T>(options: LockOptions, work: Work<T>): Promise<T> {
    const held = this.held(this.reading);
    const plan = held ? { reenter: [held] } : { take: this.request(1, [this.reading]) };
    return this.lifecycle.hold(plan, options, work);
  }

  write<T>(options: LockOptions, work: Work<T, WriteHold>): Promise<T> {
    const held = this.held(this.writing);
    if (!held && this.held(this.reading)) throw new LockUpgradeError(this.subject);
    const resources = [this.writing, this.reading];
    const plan = held ? { reenter: [held] } : { take: this.request(MAX_INTEGER, resources) };
    return this.lifecycle.hold(plan, options, (hold) => {
      const writer = this.held(this.writing)!;
      return work(Object.assign(hold, { downgrade: () => this.downgrade(writer) }));
    });
  }

  private async downgrade({ lease, resources }: HeldLock): Promise<void> {
    if (!resources.has(this.writing)) return;
    if (lease.users !== 1) {
      throw new Error(
        `Only the sole holder of ${this.subject} can downgrade it, while it holds it`,
      );
    }
    resources.delete(this.writing);
    const acquisition = lease.acquisition as PermitAcquisition;
    if (!lease.check() && !(await this.lifecycle.runStep(() => acquisition.downgrade()))) {
      await lease.revoke('Redis no longer has it');
    }
    if (lease.lost) throw lease.lost;
  }

  private held(resource: string): HeldLock | undefined {
    return this.lifecycle.sections.held().find(({ resources }) => resources.has(resource));
  }

  private request(permits: number, resources: string[]): LeaseRequest {
    const resource = `read-write:${this.name}`;
    const request = { resource, permits, limit: MAX_INTEGER, readWrite: true };
    return {
      subject: this.subject,
      queue: resources[0]!,
      resources,
      start: (waiter, leaseMs) => this.lifecycle.store.permits(request, waiter, leaseMs),
    };
  }
}
