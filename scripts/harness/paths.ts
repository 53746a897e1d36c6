import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export function inProject(...parts: string[]): string {
  return resolve(ROOT, ...parts);
}
