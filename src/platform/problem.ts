export interface FieldError {
  field: string;
  message: string;
}

/** `detail` names this many fields. `errors` may list thousands. */
const MAX_IN_DETAIL = 20;

/**
 * An expected refusal, sent as RFC 9457 problem+json. Programs branch on `code`, which never
 * changes; `message` is for people; `members` are added to the body.
 */
export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly members: Record<string, unknown> = {},
  ) {
    // Nobody reads a refusal's stack trace, and in a rush nearly every request is refused.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
  }

  static invalid(field: string, message: string): Problem {
    return Problem.invalidFields([{ field, message }]);
  }

  static invalidFields(errors: FieldError[]): Problem {
    const faults = errors
      .slice(0, MAX_IN_DETAIL)
      .map(({ field, message }) => `${field}: ${message}`);
    if (errors.length > MAX_IN_DETAIL) faults.push(`and ${errors.length - MAX_IN_DETAIL} more`);
    return new Problem(400, 'invalid_request', faults.join('; '), { errors });
  }

  /** `notFound('product', 7)` has the code `product_not_found`. */
  static notFound(kind: string, id: string | number): Problem {
    return new Problem(404, `${kind}_not_found`, `There is no ${kind} ${JSON.stringify(id)}.`);
  }

  static overloaded(message: string): Problem {
    return new Problem(503, 'overloaded', message);
  }
}
