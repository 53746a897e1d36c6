import { Injectable, type ArgumentMetadata, type PipeTransform } from '@nestjs/common';
import type { z } from 'zod';
import { Problem } from '../problem.js';

/** Past this many faults, only the first of each further line of a list is reported. */
const MAX_IN_FULL = 20;
/** No list may be longer. */
const MAX_LINES = 5000;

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
    worthReporting(result.error.issues).map(({ path, message }) => ({
      field: (name ? [name, ...path] : path).join('.') || part,
      message,
    })),
  );
}

function worthReporting(issues: z.core.$ZodIssue[]): z.core.$ZodIssue[] {
  const lines = new Set<string>();
  return issues.filter(({ path }, at) => {
    if (lines.size > MAX_LINES) return false;
    const line = path.slice(0, path.findIndex((key) => typeof key === 'number') + 1).join('.');
    const isNew = !lines.has(line);
    lines.add(line);
    return at < MAX_IN_FULL || isNew;
  });
}
