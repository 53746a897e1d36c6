import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ifAbandoned } from './cleanup.js';

const OUTPUT_KEPT = 4_000_000;
const STOP_GRACE_MS = 20_000;
const START_LIMIT_MS = 90_000;

export interface ProcessOptions {
  cwd?: string;
  uid?: number;
  gid?: number;
  /** The whole environment. Defaults to ours. */
  env?: NodeJS.ProcessEnv;
  onOutput?: (text: string) => void;
}

export interface Process {
  readonly pid: number;
  /** Resolves with the exit code, or null if a signal ended it. */
  readonly exited: Promise<number | null>;
  /** Standard output and error, interleaved. */
  output(): string;
  /** Polls until `probe` returns something truthy. Fails with the output if the process ends. */
  waitUntil(probe: () => unknown): Promise<void>;
  waitForOutput(pattern: RegExp): Promise<RegExpExecArray>;
  signal(name: NodeJS.Signals): void;
  freeze(): void;
  thaw(): void;
  kill(): Promise<number | null>;
  /** SIGTERM, then SIGKILL if that is ignored. */
  stop(): Promise<number | null>;
}

/** Starts a child in its own process group, which is killed if this process ends first. */
export function startProcess(
  command: string,
  args: string[] = [],
  { onOutput, ...options }: ProcessOptions = {},
): Process {
  const child = spawn(command, args, { ...options, detached: true, stdio: 'pipe' });
  let output = '';
  let ended = false;
  const record = (text: string): void => {
    output += text;
    if (output.length > 2 * OUTPUT_KEPT) output = output.slice(-OUTPUT_KEPT);
    onOutput?.(text);
  };
  child.stdin?.end();
  child.stdout?.setEncoding('utf8').on('data', record);
  child.stderr?.setEncoding('utf8').on('data', record);
  child.on('error', (error) => record(error.message));

  const pid = child.pid;
  const dismiss = pid ? ifAbandoned('kill -s KILL -- "-$1"', String(pid)) : undefined;
  const exited = new Promise<number | null>((resolve) => {
    child.once('close', (code) => {
      ended = true;
      dismiss?.();
      resolve(code);
    });
  });

  function signal(name: NodeJS.Signals): void {
    try {
      if (pid && !ended) process.kill(-pid, name);
    } catch {
      // It ended a moment ago.
    }
  }

  async function waitUntil(probe: () => unknown): Promise<void> {
    const deadline = performance.now() + START_LIMIT_MS;
    for (;;) {
      const lastChance = ended || performance.now() > deadline;
      let cause: unknown;
      try {
        if (await probe()) return;
      } catch (error) {
        cause = error;
      }
      if (lastChance) {
        const fate = ended ? `ended with ${child.exitCode ?? child.signalCode}` : 'is not ready';
        throw new Error(`${basename(command)} ${fate}:\n${output.slice(-4000)}`, { cause });
      }
      await sleep(25);
    }
  }

  return {
    pid: pid ?? NaN,
    exited,
    output: () => output,
    waitUntil,
    async waitForOutput(pattern) {
      await waitUntil(() => pattern.test(output));
      return pattern.exec(output)!;
    },
    signal,
    freeze: () => signal('SIGSTOP'),
    thaw: () => signal('SIGCONT'),
    kill() {
      signal('SIGKILL');
      return exited;
    },
    stop() {
      signal('SIGTERM');
      signal('SIGCONT');
      const timer = setTimeout(() => signal('SIGKILL'), STOP_GRACE_MS);
      return exited.finally(() => clearTimeout(timer));
    },
  };
}

/** Runs a command to its end and returns its output. Fails unless it exits with 0. */
export async function run(
  command: string,
  args: string[],
  options?: ProcessOptions,
): Promise<string> {
  const child = startProcess(command, args, options);
  const code = await child.exited;
  if (code !== 0) throw new Error(`${basename(command)} ended with ${code}:\n${child.output()}`);
  return child.output();
}
