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
import { map, type Observable } from 'rxjs';
import { Endpoint, type EndpointOptions } from '../../platform/http/endpoint.js';
import type { Cached } from '../cached.js';
import { HitShortcut } from './hit-shortcut.js';
import { PUBLIC_CACHE_CONTROL, represent } from './representation.js';

@Injectable()
class SendCached implements NestInterceptor<Cached<unknown>, Buffer | undefined> {
  constructor(private readonly shortcut: HitShortcut) {}

  intercept(
    context: ExecutionContext,
    next: CallHandler<Cached<unknown>>,
  ): Observable<Buffer | undefined> {
    const reply = context.switchToHttp().getResponse<FastifyReply>();
    return next.handle().pipe(map((cached) => this.prepare(reply, cached)));
  }

  private prepare(
    reply: FastifyReply,
    { payload, source, key }: Cached<unknown>,
  ): Buffer | undefined {
    const { request } = reply;
    const { status, headers, body } = represent(
      payload,
      source,
      request.headers,
      this.shortcut.vary,
    );
    if (request.routeOptions.config.access === 'public') {
      headers['cache-control'] = PUBLIC_CACHE_CONTROL;
      // Only a URL that has come back is worth remembering.
      if (key && source === 'memory') this.shortcut.learn(request, key);
    }
    reply.status(status).headers(headers);
    return body;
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
    UseInterceptors(SendCached),
  );
}
