import type { CachePolicy, CacheRead } from './cache-policy.js';
import type { CacheService } from './cache.service.js';
import type { Cached } from './cached.js';
import { CacheMisuseError } from './errors.js';
import type { Tag } from './tags.js';

/** The decorators find the cache on the object whose method they wrap. */
export interface UsesCache {
  readonly cache: CacheService<unknown>;
}

type Method<Args extends unknown[], Result> = (...args: Args) => Promise<Result>;

/** Fits only a method whose arguments and result suit the functions in the decorator's options. */
type DecoratorOf<Self, Fitting> = <Actual extends Fitting>(
  target: Self,
  name: string,
  descriptor: TypedPropertyDescriptor<Actual>,
) => void;

function around<Self, Args extends unknown[], Result>(
  wrapper: (self: Self, call: () => Promise<Result>, args: Args) => Promise<Result>,
): DecoratorOf<Self, Method<[...Args, ...never[]], Result>> {
  return (_target, _name, descriptor) => {
    const method = descriptor.value as unknown as Method<Args, Result>;
    (descriptor as PropertyDescriptor).value = function (this: Self, ...args: Args) {
      return wrapper(this, () => method.apply(this, args), args);
    };
  };
}

export interface CacheableOptions<Args extends unknown[]> extends CachePolicy {
  /** Must tell apart any two calls that can have different results. */
  key?: (...args: Args) => string | number;
  tags: (...args: Args) => Tag[];
}

/**
 * Cache-aside: the method is the loader of `CacheService.getOrLoad`. Its callers get a frozen copy
 * of its result, as JSON gives it. It can add tags or limit its validity on `cache.currentLoad`.
 */
export function Cacheable<Args extends unknown[]>(
  options: CacheableOptions<Args>,
): DecoratorOf<UsesCache, Method<[...Args, ...never[]], unknown>> {
  return around<UsesCache, Args, unknown>((self, call, args) =>
    self.cache.getOrLoad(toRead(options, args), call),
  );
}

/** Like `@Cacheable`, for a method that returns `Cached.of(…)`: bytes that are ready to send. */
export function CacheableResponse<Args extends unknown[]>(
  options: CacheableOptions<Args>,
): DecoratorOf<UsesCache, Method<[...Args, ...never[]], Cached<unknown>>> {
  return around<UsesCache, Args, Cached<unknown>>((self, call, args) =>
    self.cache.read(toRead(options, args), call),
  );
}

function toRead<Args extends unknown[]>(options: CacheableOptions<Args>, args: Args): CacheRead {
  const { prefix, ttlSeconds, nullTtlSeconds, staleIfDown } = options;
  const key = options.key?.(...args);
  // Either mistake would give different calls the same entry.
  if (typeof key === 'object' || (!options.key && args.length > 0)) {
    throw new CacheMisuseError(`${prefix} needs a key that makes a string of its arguments`);
  }
  const tags = (): Tag[] => options.tags(...args);
  return { prefix, key, tags, ttlSeconds, nullTtlSeconds, staleIfDown };
}

export interface CacheEvictOptions<Args extends unknown[], Result> {
  /** All the data that the method changed. */
  tags: (result: Result, ...args: Args) => Tag[];
}

/**
 * Invalidation: the method runs inside `CacheService.write`, and writes in
 * `cache.currentTransaction`. The next read loads the new value.
 */
export function CacheEvict<Args extends unknown[], Result>(
  options: CacheEvictOptions<Args, Result>,
): DecoratorOf<UsesCache, Method<[...Args, ...never[]], Result>> {
  return around<UsesCache, Args, Result>((self, call, args) => evict(self, call, args, options));
}

export interface CachePutOptions<Self, Args extends unknown[], Result> extends CacheEvictOptions<
  Args,
  Result
> {
  /** Calls the `@Cacheable` method whose entry is to be ready. */
  reload: (self: Self, result: Result) => Promise<unknown>;
}

/**
 * Write-through: like `@CacheEvict`, then the entry is reloaded, so that the next read is a hit.
 * The method's own result is never stored: of two racing writers, the loser might store last.
 */
export function CachePut<Self extends UsesCache, Args extends unknown[], Result>(
  options: CachePutOptions<Self, Args, Result>,
): DecoratorOf<Self, Method<[...Args, ...never[]], Result>> {
  return around<Self, Args, Result>(async (self, call, args) => {
    const result = await evict(self, call, args, options);
    // The write is committed. A failed reload only means that the next read loads.
    await options
      .reload(self, result)
      .catch((error: unknown) =>
        self.cache.counters.recordFailure({ operation: 'write_through', error }),
      );
    return result;
  });
}

function evict<Args extends unknown[], Result>(
  self: UsesCache,
  call: () => Promise<Result>,
  args: Args,
  { tags }: CacheEvictOptions<Args, Result>,
): Promise<Result> {
  return self.cache.write(async () => {
    const result = await call();
    return { result, tags: tags(result, ...args) };
  });
}
