import {
  applyDecorators,
  Injectable,
  UseInterceptors,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import { ApiResponse } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { tap, type Observable } from 'rxjs';
import { CachedResponseInterceptor, type Cached } from '../cache/index.js';
import { Endpoint, type EndpointOptions } from '../platform/http/endpoint.js';
import { HitShortcut, PUBLIC_CACHE_CONTROL } from './hit-shortcut.js';

/** Lets browsers keep a public answer, and tells the shortcut how to find it again. */
@Injectable()
class PublicAnswers implements NestInterceptor<Cached<unknown>> {
  constructor(private readonly shortcut: HitShortcut) {}

  intercept(context: ExecutionContext, next: CallHandler<Cached<unknown>>): Observable<unknown> {
    const reply = context.switchToHttp().getResponse<FastifyReply>();
    return next.handle().pipe(
      tap(({ peek, source }) => {
        reply.header('cache-control', PUBLIC_CACHE_CONTROL);
        // Only a URL that has come back is worth remembering.
        if (peek && source === 'memory') this.shortcut.learn(reply.request, peek);
      }),
    );
  }
}

/**
 * An `@Endpoint` whose handler returns a `Cached`, sent with its ETag and `Cache-Status`.
 * If it is public, later hits on the URL skip the handler, and ask the answer's `peek`.
 */
export function CachedEndpoint(options: EndpointOptions): MethodDecorator {
  return applyDecorators(
    Endpoint(options),
    ApiResponse({ status: 304, description: 'The ETag in `If-None-Match` is current' }),
    UseInterceptors(CachedResponseInterceptor),
    ...(options.access === 'public' ? [UseInterceptors(PublicAnswers)] : []),
  );
}
