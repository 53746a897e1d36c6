import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { loadSettings } from '../platform/config/environment.js';
import type { Settings } from '../platform/config/settings.js';
import { JsonLogger } from '../platform/logger.js';
import { ShopModule } from '../shop.module.js';

/** Runs a command against the configured database, with no server. Standard output is its own. */
export async function withShop<T>(
  command: (shop: INestApplicationContext) => Promise<T>,
): Promise<T> {
  const settings: Settings = { ...loadSettings(), BINLOG: false, CACHE_WARM_ON_START: false };
  const shop = await NestFactory.createApplicationContext(ShopModule.forRoot(settings), {
    logger: new JsonLogger(settings, process.stderr),
    abortOnError: false,
  });
  try {
    return await command(shop);
  } finally {
    await shop.close();
  }
}
