import { Injectable, type ArgumentMetadata, type PipeTransform } from '@nestjs/common';
import type { z } from 'zod';
import { Problem } from '../problem.js';

const MAX_REPORTED = 20;

/** Applies the zod schema of `@Body({ schema })`, `@Query` or `@Param`, and names what is wrong. */
@Injectable()
export class ValidationPipe implements PipeTransform {
  transform(value: unknown, { schema, data, type }: ArgumentMetadata): unknown {
    return schema ? validate(schema as z.ZodType, value, type, data) : value;
  }
}

/** `part` is the part of the request, and `name` the parameter in it, if the value is only one. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, part: string, name?: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw Problem.invalidFields(
    result.error.issues.slice(0, MAX_REPORTED).map(({ path, message }) => ({
      field: (name ? [name, ...path] : path).join('.') || part,
      message,
    })),
  );
}
