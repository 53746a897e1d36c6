import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CacheMisuseError } from './errors.js';

/**
 * A `version` that nobody has to remember to raise: a hash of the code in a folder and below it.
 * Name the folder of your built code, as in `hashOfCode(new URL('.', import.meta.url))`.
 */
export function hashOfCode(folder: string | URL): string {
  const root = folder instanceof URL ? fileURLToPath(folder) : folder;
  const files = codeFilesIn(root).sort();
  if (files.length === 0) throw new CacheMisuseError(`There is no code to hash in ${root}`);
  const hash = createHash('sha256');
  for (const file of files) hash.update(readFileSync(file));
  return hash.digest('hex').slice(0, 12);
}

function codeFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((each) => {
    const path = join(folder, each.name);
    if (each.isDirectory()) return each.name === 'node_modules' ? [] : codeFilesIn(path);
    return /(?<!\.d)\.[cm]?[jt]s$/.test(each.name) ? [path] : [];
  });
}
