import { Injectable, Logger } from '@nestjs/common';

/** Several connections notice the same outage. This makes one fact of it, and one log line. */
@Injectable()
export class RedisHealth {
  private readonly logger = new Logger('Redis');
  private readonly down = new Set<string>();

  get available(): boolean {
    return this.down.size === 0;
  }

  record(user: string, available: boolean, cause?: Error): void {
    const before = this.available;
    if (available) this.down.delete(user);
    else this.down.add(user);
    if (this.available === before) return;
    if (this.available) this.logger.log('Redis is back');
    else this.logger.warn('Redis is unreachable; going on without it', { reason: cause?.message });
  }

  /** A quorum works on without one member, which must be mended before the next one goes. */
  recordMember(host: string, available: boolean): void {
    if (available) this.logger.log('A Redlock server is back', { host });
    else this.logger.warn('A Redlock server is unreachable', { host });
  }
}
