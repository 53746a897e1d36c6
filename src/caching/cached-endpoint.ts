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

/** Lets browsers keep a public answer, and tells the shortcut which entry its URL means. */
@Injectable()
class PublicAnswers implements NestInterceptor<Cached<unknown>> {
  constructor(private readonly shortcut: HitShortcut) {}

  intercept(context: ExecutionContext, next: CallHandler<Cached<unknown>>): Observable<unknown> {
    const reply = context.switchToHttp().getResponse<FastifyReply>();
    return next.handle().pipe(
      tap(({ key, source }) => {
        reply.header('cache-control', PUBLIC_CACHE_CONTROL);
        // Only a URL that has come back is worth remembering.
        if (key && source === 'memory') this.shortcut.learn(reply.request, key);
      }),
    );
  }
}

/**
 * An `@Endpoint` whose handler returns a `Cached`, sent with its ETag and `Cache-Status`.
 * If it is public, the entry must depend on the URL alone: later hits skip the handler.
 */
export function CachedEndpoint(options: EndpointOptions): MethodDecorator {
  return applyDecorators(
    Endpoint(options),
    ApiResponse({ status: 304, description: 'The ETag in `If-None-Match` is current' }),
    UseInterceptors(CachedResponseInterceptor),
    ...(options.access === 'public' ? [UseInterceptors(PublicAnswers)] : []),
  );
}
