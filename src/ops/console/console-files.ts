import { readdirSync, readFileSync } from 'node:fs';
import { extname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const FOLDER = fileURLToPath(new URL('page', import.meta.url));

/** The installed packages that the import map in index.html names. */
const LIBRARIES = {
  'vendor/preact.js': 'preact',
  'vendor/preact-hooks.js': 'preact/hooks',
  'vendor/htm.js': 'htm',
};

/** Every file of the console, by its path below `/console/`. */
export function readConsoleFiles(): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  for (const path of readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })) {
    if (extname(path)) files.set(path.replaceAll(sep, '/'), readFileSync(join(FOLDER, path)));
  }
  for (const [path, name] of Object.entries(LIBRARIES)) {
    files.set(path, readFileSync(new URL(import.meta.resolve(name))));
  }
  return files;
}
