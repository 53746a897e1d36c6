import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Get, Inject, Query } from '@nestjs/common';
import { LockService, type Hold, type Latch, type Semaphore } from 'catalog-service/lock';
import { z } from 'zod';
import { ClientLeft } from './client-left.js';

const integerFrom = (min: number) => z.coerce.number().int().min(min).max(1_000_000_000);

const holdQuery = z.object({
  holdMs: integerFrom(0).default(0),
  leaseMs: integerFrom(1).optional(),
});
const permitsQuery = z.object({
  permits: integerFrom(1).default(1),
  waitMs: integerFrom(0).optional(),
});
const doorQuery = z.object({ count: integerFrom(1).default(5) });

interface Stay {
  enteredAt: number;
  leftAt: number;
}

/** Stands in for real work, and like it stops when the lock is lost. */
async function stay(holdMs: number, { signal }: Hold): Promise<Stay> {
  const enteredAt = Date.now();
  if (holdMs > 0) await sleep(holdMs, undefined, { signal });
  return { enteredAt, leftAt: Date.now() };
}

@Controller()
export class CoordinationController {
  /** The data behind the read-write lock: a count of writes, which every copy can see. */
  private readonly writes: Semaphore;
  private readonly spaces: Semaphore;
  private readonly door: Latch;

  constructor(@Inject(LockService) private readonly locks: LockService) {
    this.writes = locks.semaphore('writes');
    this.spaces = locks.semaphore('spaces');
    this.door = locks.latch('door');
  }

  @Get('hello')
  hello(
    @Query({ schema: holdQuery }) { holdMs, leaseMs }: z.infer<typeof holdQuery>,
    @ClientLeft() signal: AbortSignal,
  ): Promise<Stay> {
    return this.locks.withLock('hello', { leaseMs, signal }, (hold) => stay(holdMs, hold));
  }

  @Get('write')
  write(
    @Query({ schema: holdQuery }) { holdMs, leaseMs }: z.infer<typeof holdQuery>,
    @ClientLeft() signal: AbortSignal,
  ): Promise<Stay & { value: number }> {
    return this.locks.withWriteLock('value', { leaseMs, signal }, async (hold) => ({
      ...(await stay(holdMs, hold)),
      value: await this.writes.give(),
    }));
  }

  @Get('read')
  read(
    @Query({ schema: holdQuery }) { holdMs, leaseMs }: z.infer<typeof holdQuery>,
    @ClientLeft() signal: AbortSignal,
  ): Promise<Stay & { value: number }> {
    return this.locks.withReadLock('value', { leaseMs, signal }, async (hold) => ({
      ...(await stay(holdMs, hold)),
      value: await this.writes.available(),
    }));
  }

  @Get('reduce')
  async reduce(
    @Query({ schema: permitsQuery }) { permits, waitMs }: z.infer<typeof permitsQuery>,
    @ClientLeft() signal: AbortSignal,
  ): Promise<{ available: number }> {
    return { available: await this.spaces.take(permits, { waitMs, signal }) };
  }

  @Get('add')
  async add(
    @Query({ schema: permitsQuery }) { permits }: z.infer<typeof permitsQuery>,
  ): Promise<{ available: number }> {
    return { available: await this.spaces.give(permits) };
  }

  @Get('lockDoor')
  async lockDoor(
    @Query({ schema: doorQuery }) { count }: z.infer<typeof doorQuery>,
    @ClientLeft() signal: AbortSignal,
  ): Promise<{ openedAt: number }> {
    await this.door.trySet(count);
    await this.door.wait({ signal });
    return { openedAt: Date.now() };
  }

  @Get('go')
  async go(): Promise<{ count: number }> {
    return { count: await this.door.countDown() };
  }
}
