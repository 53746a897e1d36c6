import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { loadSettings, sqliteFile } from '../platform/config/environment.js';
import type { Settings } from '../platform/config/settings.js';
import { JsonLogger } from '../platform/logger.js';
import { ShopModule } from '../shop.module.js';

/** A command serves nobody, so it needs no token, no binlog and no warm cache. */
function commandSettings(): Settings {
  const settings = loadSettings({ ADMIN_TOKEN: randomUUID() });
  return { ...settings, BINLOG: false, CACHE_WARM_ON_START: false };
}

/** Run from the wrong folder, a command would create an empty database, and report on that. */
export function settingsOfExistingShop(action: string): Settings {
  const settings = commandSettings();
  if (settings.DATABASE_URL || existsSync(sqliteFile(settings))) return settings;
  throw new Error(
    `There is no ${sqliteFile(settings)} to ${action}. Set DATABASE_URL or DATA_DIR.`,
  );
}

/** Runs a command against the configured database, with no server. Standard output is its own. */
export async function withShop<T>(
  command: (shop: INestApplicationContext) => Promise<T>,
  settings: Settings = commandSettings(),
): Promise<T> {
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
