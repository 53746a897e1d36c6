import type { LoadContext } from '../cache-policy.js';
import { CacheMisuseError } from '../errors.js';
import { bucketsRead, type Tag } from '../tags.js';
import type { Entry } from '../tiers/entry.js';
import type { LoadSlots } from './load-slots.js';

/** One run of a loader: what its value depends on, and the slot that it runs in. */
export class Load implements LoadContext {
  readonly buckets = new Set<number>();
  /** The end of the value's validity, on `performance.now()`. */
  validityEnd = Infinity;
  private readonly startedAt = performance.now();
  private holdsSlot = true;
  private nestedReads = 0;
  private ended = false;

  /** The caller has taken a slot, which `end` gives back. */
  constructor(
    private readonly slots: LoadSlots,
    private readonly prefix: string,
  ) {}

  // Arrow functions, so that a loader can destructure its context.
  readonly addTags = (...tags: Tag[]): void => {
    for (const bucket of bucketsRead(tags)) this.buckets.add(bucket);
  };

  readonly validUntil = (moment: Date | number, now?: Date | number): void => {
    // Another clock was read at some time during this load. Assuming its start errs on the safe side.
    const from = now === undefined ? performance.now() - 1 : this.startedAt;
    const end = from + (Number(moment) - Number(now ?? Date.now()));
    if (Number.isNaN(end)) throw new CacheMisuseError('validUntil takes dates or milliseconds');
    this.validityEnd = Math.min(this.validityEnd, end);
  };

  /** A value that is made from another entry is void when that entry is. */
  dependOn({ buckets, validUntil }: Entry): void {
    for (const bucket of buckets) this.buckets.add(bucket);
    this.validityEnd = Math.min(this.validityEnd, validUntil);
  }

  /**
   * Gives up the slot while the loader waits for another entry. Otherwise:
   *
   * 1. Loaders take all the slots.
   * 2. Each reads another entry, whose load waits for a slot.
   * 3. No loader ends, so no slot is ever released.
   */
  async withoutSlot<T>(nestedRead: () => Promise<T>): Promise<T> {
    this.nestedReads++;
    this.releaseSlot();
    try {
      return await nestedRead();
    } finally {
      if (--this.nestedReads === 0 && !this.ended) await this.retakeSlot();
    }
  }

  end(): void {
    this.ended = true;
    this.releaseSlot();
  }

  private async retakeSlot(): Promise<void> {
    await this.slots.retake(this.prefix);
    // While it waited, the loader may have ended or begun another read.
    if (this.ended || this.nestedReads > 0 || this.holdsSlot) this.slots.release(this.prefix);
    else this.holdsSlot = true;
  }

  private releaseSlot(): void {
    if (this.holdsSlot) this.slots.release(this.prefix);
    this.holdsSlot = false;
  }
}
