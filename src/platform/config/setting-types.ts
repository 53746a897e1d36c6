import { existsSync, statSync } from 'node:fs';
import { z } from 'zod';

export function whole(min: number, max: number): z.ZodType<number> {
  const error = `expected a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
}

/** Comma-separated values. */
export function list(item: z.ZodType<string, string>): z.ZodType<string[]> {
  return z
    .string()
    .transform((text) => text.split(',').map((part) => part.trim()))
    .pipe(z.array(item));
}

export const flag = z.stringbool({ error: 'expected true or false' });

export const file = z
  .string()
  .refine(
    (path) => existsSync(path) && statSync(path).isFile(),
    'expected the path of an existing file',
  );

export const token = z
  .string()
  .regex(/^[!-~]{16,}$/, 'expected at least 16 printable ASCII characters without spaces');

const HOST_AND_PORT = /^(\[[\da-f:.]+\]|[\p{L}\p{N}_.-]+)(:[1-9]\d*)?$/iu;

/** `host` or `host:port`. The host comes out as a parsed URL has it, so the two can be compared. */
export const host = z
  .string()
  .refine(
    (text) => HOST_AND_PORT.test(text) && URL.canParse(`http://${text}`),
    'expected host or host:port, comma-separated, with no scheme, path or wildcard',
  )
  .transform((text) => new URL(`http://${text}`).hostname + (HOST_AND_PORT.exec(text)![2] ?? ''));

function serverUrl(form: string, fits: (url: URL) => boolean): z.ZodString {
  return z.string().refine((text) => {
    try {
      const url = new URL(text);
      decodeURIComponent(url.username + url.password + url.pathname);
      return url.hostname !== '' && url.hash === '' && fits(url);
    } catch {
      return false;
    }
  }, `expected ${form}, with special characters percent-encoded`);
}

// Options in a query string are refused, not ignored: `?ssl=true` must never mean plain text.
export const mysqlUrl = serverUrl(
  'mysql://user:password@host:port/name and no query (DATABASE_TLS sets TLS)',
  (url) => url.protocol === 'mysql:' && /^\/[^/]+$/.test(url.pathname) && url.search === '',
);

export const redisUrl = serverUrl(
  'redis://[user:password@]host:port[/number] or rediss://…',
  (url) => /^rediss?:$/.test(url.protocol) && /^(\/\d*)?$/.test(url.pathname),
);
