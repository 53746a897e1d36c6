import { Injectable, type ArgumentMetadata, type PipeTransform } from '@nestjs/common';
import type { z } from 'zod';
import { Problem } from '../problem.js';

const MAX_REPORTED = 20;

/** Applies the zod schema of `@Body({ schema })`, `@Query` or `@Param`, and names what is wrong. */
@Injectable()
export class ValidationPipe implements PipeTransform {
  transform(value: unknown, { schema, data, type }: ArgumentMetadata): unknown {
    if (!schema) return value;
    const result = (schema as z.ZodType).safeParse(value);
    if (result.success) return result.data;
    throw Problem.invalidFields(
      result.error.issues.slice(0, MAX_REPORTED).map(({ path, message }) => ({
        field: (data ? [data, ...path] : path).join('.') || type,
        message,
      })),
    );
  }
}
