import { Inject, Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { SETTINGS, type Settings } from '../platform/config/settings.js';

/** Reads some hot entries through the cache, and returns how many. */
export type Warmer = () => Promise<number>;

/** Loads the entries that features call hot: at start, before the first request, and on demand. */
@Injectable()
export class CacheWarmer implements OnApplicationBootstrap {
  private readonly warmers = new Map<string, Warmer>();

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  add(name: string, warmer: Warmer): void {
    this.warmers.set(name, warmer);
  }

  /** How many entries of each name are now ready. */
  async warm(): Promise<Record<string, number>> {
    const ready: Record<string, number> = {};
    for (const [name, warmer] of this.warmers) ready[name] = await warmer();
    return ready;
  }

  async onApplicationBootstrap(): Promise<void> {
    if (!this.settings.CACHE_WARM_ON_START) return;
    await this.warm().catch((err: unknown) =>
      new Logger('Cache').warn('Starting with a cold cache', { err }),
    );
  }
}
