import {
  applyDecorators,
  createParamDecorator,
  Injectable,
  UseInterceptors,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import { ApiHeader, ApiResponse } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { mergeMap, type Observable } from 'rxjs';
import { Cached } from '../cache/index.js';
import { Endpoint, type EndpointOptions } from '../platform/http/endpoint.js';
import { noteCreatedId } from '../platform/http/write-log.js';
import { Problem } from '../platform/problem.js';

/** Gives a handler the `If-Match` header, for {@link checkIfMatch}. */
export const IfMatch = createParamDecorator(
  (_: unknown, context): string | undefined =>
    context.switchToHttp().getRequest<FastifyRequest>().headers['if-match'],
);

/**
 * Refuses a write unless the header has the ETag of one of the `views`: what each `GET` of the
 * resource would answer now. Read them in the write's transaction, after locking the resource.
 *
 * An ETag is a hash of the JSON, so no version is stored, and changes by direct SQL count too.
 */
export async function checkIfMatch(header: string | undefined, ...views: object[]): Promise<void> {
  if (header === undefined || header === '*') return;
  // `W/` is ignored: a weak ETag of ours names the same JSON, compressed.
  const given: string[] = header.match(/"[^"]*"/g) ?? [];
  for (const view of views) {
    if (given.includes((await Cached.ofLarge(view)).payload.etag)) return;
  }
  const detail =
    given.length > 0
      ? 'It has changed since the ETag in If-Match was given. Read it again.'
      : 'If-Match must be * or a list of ETags, each with its double quotes.';
  throw new Problem(412, 'precondition_failed', detail);
}

@Injectable()
class EtagInterceptor implements NestInterceptor<object> {
  intercept(context: ExecutionContext, next: CallHandler<object>): Observable<Buffer> {
    const reply = context.switchToHttp().getResponse<FastifyReply>();
    return next.handle().pipe(
      mergeMap(async (view) => {
        noteCreatedId(reply, view);
        const { etag, body } = (await Cached.ofLarge(view)).payload;
        reply.header('etag', etag).type('application/json; charset=utf-8');
        return body;
      }),
    );
  }
}

/** An `@Endpoint` that answers with one resource, not from the cache, and with its ETag. */
export function EndpointWithEtag(options: EndpointOptions): MethodDecorator {
  const ETag = { description: 'For `If-Match`', required: true, schema: { type: 'string' } };
  return applyDecorators(
    Endpoint(options),
    ApiResponse({ status: options.status ?? 200, headers: { ETag } }),
    UseInterceptors(EtagInterceptor),
  );
}

/** An `@Endpoint` that changes or deletes one resource, and whose handler takes `@IfMatch()`. */
export function ConditionalEndpoint(options: EndpointOptions): MethodDecorator {
  const problems = { ...options.problems, 412: ['precondition_failed'] };
  return applyDecorators(
    (options.returns ? EndpointWithEtag : Endpoint)({ ...options, problems }),
    ApiHeader({
      name: 'If-Match',
      required: false,
      description:
        'The `ETag` of the copy that you read. If it has changed since, the answer is 412.',
    }),
  );
}
