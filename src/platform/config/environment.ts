import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parseSettings, type Settings } from './settings.js';
import { token } from './setting-types.js';

/** Settings from the environment, then `.env`, then the given defaults. */
export function loadSettings(defaults: Record<string, string> = {}): Settings {
  if (existsSync('.env')) process.loadEnvFile();
  for (const [name, value] of Object.entries(defaults)) process.env[name] ||= value;
  return parseSettings(process.env);
}

export function sqliteFile(settings: Settings): string {
  return resolve(settings.DATA_DIR, 'catalog.sqlite');
}

/** Where a replica on SQLite keeps the admin token that it made for itself. */
export function adminTokenFile(settings: Settings): string {
  return resolve(settings.DATA_DIR, 'admin-token');
}

/** The token in `file`, which is made on first use and readable only by its owner. */
export function readOrCreateToken(file: string): string {
  try {
    if (!existsSync(file)) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${randomBytes(24).toString('hex')}\n`, { mode: 0o600, flush: true });
    }
  } catch (cause) {
    throw new Error(`Cannot write to DATA_DIR: ${(cause as Error).message}`, { cause });
  }
  const stored = token.safeParse(readFileSync(file, 'utf8').trim());
  if (!stored.success) throw new Error(`${file} holds no valid token: delete it to get a new one`);
  return stored.data;
}
