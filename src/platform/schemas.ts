import { z } from 'zod';

export const MAX_NAME_LENGTH = 255;

/** Text that every database stores and returns unchanged. `max` counts characters, as MySQL does. */
export function text(max: number): z.ZodString {
  return z
    .string()
    .refine((value) => value.length <= max || [...value.slice(0, 2 * max + 1)].length <= max, {
      error: `must be at most ${max} characters`,
    })
    .refine((value) => !/[\0\p{Surrogate}]/u.test(value), {
      error: 'must not hold NUL or half of a surrogate pair',
    })
    .meta({ maxLength: max });
}

/** A name as people type it: trimmed, and not blank. */
export const name = text(MAX_NAME_LENGTH).trim().min(1, 'must not be blank');

export const id = z.int().positive();

/** A number in a path or a query. Plain digits only: `1e3`, `0x10` and `` are not numbers here. */
export function digits(schema: z.ZodNumber): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    schema,
  );
}

export const idParam = digits(z.int().nonnegative());

/** A query parameter that may be given several times: `?sku=a&sku=b`. */
export function repeatable<T>(item: z.ZodType<T>, max: number): z.ZodType<T[]> {
  return z.preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(item).max(max),
  );
}
