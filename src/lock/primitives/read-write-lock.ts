import { checkName, MAX_INTEGER } from '../checks.js';
import { LockUpgradeError } from '../errors.js';
import type { LeaseRequest, Lifecycle } from '../lifecycle/lifecycle.js';
import type { Holding } from '../lifecycle/scopes.js';
import type { LockOptions, Work, WriteHold } from '../options.js';
import type { ShareClaim } from '../store.js';

/** A pool from which a reader leases one unit, and a writer all. */
export class ReadWriteLock {
  private readonly subject: string;
  private readonly readKey: string;
  private readonly writeKey: string;

  constructor(
    private readonly lifecycle: Lifecycle,
    private readonly name: string,
  ) {
    checkName(name);
    this.subject = `the read-write lock ${JSON.stringify(name)}`;
    this.readKey = `read:${name}`;
    this.writeKey = `write:${name}`;
  }

  read<T>(options: LockOptions, work: Work<T>): Promise<T> {
    const held = this.held(this.readKey);
    const plan = held ? { reenter: [held] } : { take: this.request(1, [this.readKey]) };
    return this.lifecycle.hold(plan, options, work);
  }

  write<T>(options: LockOptions, work: Work<T, WriteHold>): Promise<T> {
    const held = this.held(this.writeKey);
    if (!held && this.held(this.readKey)) throw new LockUpgradeError(this.subject);
    const keys = [this.writeKey, this.readKey];
    const plan = held ? { reenter: [held] } : { take: this.request(MAX_INTEGER, keys) };
    return this.lifecycle.hold(plan, options, (hold) => {
      const holding = this.held(this.writeKey)!;
      return work(Object.assign(hold, { downgrade: () => this.downgrade(holding) }));
    });
  }

  private async downgrade({ lease, keys }: Holding): Promise<void> {
    if (!keys.has(this.writeKey)) return;
    if (lease.users !== 1) {
      throw new Error(
        `Only the sole holder of ${this.subject} can downgrade it, while it holds it`,
      );
    }
    keys.delete(this.writeKey);
    const claim = lease.claim as ShareClaim;
    if (!lease.check() && !(await this.lifecycle.ask(() => claim.downgrade()))) {
      await lease.revoke('Redis no longer has it');
    }
    if (lease.lost) throw lease.lost;
  }

  private held(key: string): Holding | undefined {
    return this.lifecycle.scopes.holdings().find(({ keys }) => keys.has(key));
  }

  private request(units: number, keys: string[]): LeaseRequest {
    const pool = `read-write:${this.name}`;
    const share = { pool, units, limit: MAX_INTEGER, readersTogether: true };
    return {
      subject: this.subject,
      queue: keys[0]!,
      keys,
      claim: (ticket, leaseMs) => this.lifecycle.store.share(share, ticket, leaseMs),
    };
  }
}
