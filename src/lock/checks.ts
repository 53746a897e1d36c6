import { inspect } from 'node:util';
import type { LockModuleOptions, LockOptions, WaitOptions } from './options.js';

/** Node's timers fire at once when asked to wait longer. */
export const MAX_INTEGER = 2 ** 31 - 1;
const HOUR_MS = 3_600_000;

export function checkInteger(label: string, value: number, min: number, max = MAX_INTEGER): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  throw new RangeError(`${label} must be an integer from ${min} to ${max}, not ${inspect(value)}`);
}

export function checkName(name: string): void {
  if (typeof name === 'string' && name !== '') return;
  throw new TypeError(`A name must be a non-empty string, not ${inspect(name)}`);
}

/** The names without repeats, in one order whatever order they came in. */
export function checkedNames(names: string | readonly string[]): string[] {
  const list = Array.isArray(names) ? (names as string[]) : [names as string];
  if (list.length === 0) throw new TypeError('A lock needs at least one name');
  list.forEach(checkName);
  return list.length === 1 ? [...list] : [...new Set(list)].sort();
}

export function checkWaitOptions(options: WaitOptions): void {
  if (typeof options !== 'object' || options === null) {
    throw new TypeError(`The options must be an object, not ${inspect(options)}`);
  }
  const { waitMs = Infinity, signal } = options;
  if (waitMs !== Infinity) checkInteger('waitMs', waitMs, 0);
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw new TypeError(`signal must be an AbortSignal, not ${inspect(signal)}`);
  }
}

export function checkLockCall(options: LockOptions, work: unknown): void {
  checkWaitOptions(options);
  const { leaseMs, watchdogMs } = options;
  if (leaseMs !== undefined) checkInteger('leaseMs', leaseMs, 1);
  if (watchdogMs !== undefined) checkInteger('watchdogMs', watchdogMs, 1);
  if (leaseMs !== undefined && watchdogMs !== undefined) {
    throw new TypeError('Give leaseMs (a fixed lease) or watchdogMs (a renewed one), not both');
  }
  if (typeof work !== 'function') {
    throw new TypeError(`The work must be a function, not ${inspect(work)}`);
  }
}

export function checkModuleOptions(options: LockModuleOptions): void {
  const { watchdogMs, commandTimeoutMs, redisUrl, redlockUrls = [] } = options;
  if (watchdogMs !== undefined) checkInteger('watchdogMs', watchdogMs, 1);
  if (commandTimeoutMs !== undefined)
    checkInteger('commandTimeoutMs', commandTimeoutMs, 1, HOUR_MS);
  if (redisUrl) checkUrl('redisUrl', redisUrl);
  redlockUrls.forEach((url) => checkUrl('Each of redlockUrls', url));
  if (redlockUrls.length > 0 && redlockUrls.length % 2 === 0) {
    throw new RangeError(
      `redlockUrls must name an odd number of servers, not ${redlockUrls.length}: a vote could tie`,
    );
  }
  if (new Set(redlockUrls).size < redlockUrls.length) {
    throw new RangeError('redlockUrls names a server twice: the servers must be independent');
  }
}

/** The message leaves the URL out, since it may hold a password. */
function checkUrl(label: string, url: string): void {
  if (/^rediss?:\/\//.test(url) && URL.canParse(url)) return;
  throw new TypeError(`${label} must be a redis:// or rediss:// URL`);
}
