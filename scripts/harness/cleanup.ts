import { spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * Runs a shell command if this process ends before the returned function is called.
 * A shell waits on a pipe from us, so this works after SIGKILL too, where exit handlers don't.
 */
export function ifAbandoned(command: string, argument: string): () => void {
  const guard = spawn('/bin/sh', ['-c', `read _ || { ${command}; }`, 'guard', argument], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.unref();
  (guard.stdin as Socket).on('error', () => {}).unref();
  return () => void guard.stdin.end('\n');
}

export interface TempFolder {
  path: string;
  remove(): Promise<void>;
}

export function tempFolder(name: string): TempFolder {
  const path = mkdtempSync(join(tmpdir(), `catalog-${name}-`));
  // The pause lets the server that writes here be killed first.
  const dismiss = ifAbandoned('sleep 1; rm -rf "$1"', path);
  return {
    path,
    async remove() {
      await rm(path, { recursive: true, force: true, maxRetries: 3 });
      dismiss();
    },
  };
}
