import { readFile } from 'node:fs/promises';
import { run } from '../../scripts/harness/index.js';

/** The nearest-rank percentile; `rank` is from 0 to 100. */
export function percentile(samples: ArrayLike<number>, rank: number): number {
  const sorted = Float64Array.from(samples).sort();
  return sorted[Math.max(0, Math.ceil((rank / 100) * sorted.length) - 1)] ?? NaN;
}

export const median = (samples: ArrayLike<number>): number => percentile(samples, 50);

/** A process's resident memory in MB. Starting `ps` this often slows what is being measured. */
export async function residentMb(pid: number): Promise<number> {
  const kilobytes =
    process.platform === 'linux'
      ? /VmRSS:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, 'utf8'))?.[1]
      : await run('ps', ['-o', 'rss=', '-p', String(pid)]);
  return Number(kilobytes ?? 0) / 1024;
}

/** Runs `work`, sampling a process's resident memory ten times a second. */
export async function withPeakMemory<T>(
  pid: number,
  work: () => Promise<T>,
): Promise<{ result: T; peakMb: number }> {
  const samples: Promise<number>[] = [];
  const sample = (): unknown => samples.push(residentMb(pid).catch(() => 0));
  const timer = setInterval(sample, 100);
  const result = await work().finally(() => clearInterval(timer));
  sample();
  return { result, peakMb: Math.max(...(await Promise.all(samples))) };
}
