import { jsonBytes } from './json-bytes.js';
import { Payload } from './payload.js';

/** Where an answer came from. `joined` shared another caller's load; `stale` is the last good copy. */
export type Source = 'memory' | 'shared' | 'database' | 'joined' | 'stale';

/** A value as the cache holds it. A controller returns it as it is, and the bytes go out unchanged. */
export class Cached<T> {
  constructor(
    readonly payload: Payload,
    readonly source: Source,
    readonly key?: string,
    /** For a server's own hit path: what the same read would give now, if that takes no wait. */
    readonly peek?: () => Payload | undefined,
  ) {}

  /** What the body of a `@CacheableResponse` method returns. `null` means "there is no such thing". */
  static of<T>(value: T | Cached<T>): Cached<T> {
    if (value instanceof Cached) return value;
    return new Cached(new Payload(Buffer.from(JSON.stringify(value ?? null))), 'database');
  }

  /** Like {@link of}, for a value that may be tens of MB: it neither fills the heap nor blocks. */
  static async ofLarge<T>(value: T): Promise<Cached<T>> {
    return new Cached(new Payload(await jsonBytes(value ?? null)), 'database');
  }

  /** Like {@link of}, for a value that is JSON already. */
  static ofJson<T>(json: Buffer): Cached<T> {
    return new Cached(new Payload(json), 'database');
  }

  /** A fresh copy, parsed on each use. */
  get value(): T {
    return JSON.parse(this.payload.body.toString()) as T;
  }

  orThrow(missing: () => Error): Cached<NonNullable<T>> {
    if (this.payload.isNull) throw missing();
    return this as Cached<NonNullable<T>>;
  }
}
