import { Injectable, Logger } from '@nestjs/common';

/** Several connections notice the same outage. This makes one fact of it, and one log line. */
@Injectable()
export class RedisHealth {
  private readonly logger = new Logger('Redis');
  private readonly down = new Set<string>();

  get available(): boolean {
    return this.down.size === 0;
  }

  /** The `onAvailabilityChange` callback for one user of Redis. */
  listenerFor(user: string): (available: boolean, cause?: Error) => void {
    return (available, cause) => {
      const before = this.available;
      if (available) this.down.delete(user);
      else this.down.add(user);
      if (this.available === before) return;
      if (this.available) this.logger.log('Redis is back');
      else
        this.logger.warn('Redis is unreachable; going on without it', { reason: cause?.message });
    };
  }
}
