import {
  Injectable,
  StreamableFile,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { catchError, map, of, throwError, type Observable } from 'rxjs';
import { Cached } from '../cached.js';
import { withReadSignal } from '../context.js';
import { represent } from './representation.js';

/** Express hands out Node's response; Fastify wraps it. */
type Response = ServerResponse | (Pick<ServerResponse, 'getHeader'> & { raw: ServerResponse });

const CLIENT_LEFT = new Error('The client closed the connection');

/**
 * For Express and Fastify. Sends a handler's `Cached` with its ETag, gzip and `Cache-Status`, and
 * lets other results pass. If the client of a GET hangs up, its reads stop waiting for their loads.
 */
@Injectable()
export class CachedResponseInterceptor implements NestInterceptor {
  constructor(private readonly host: HttpAdapterHost) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const http = context.switchToHttp();
    const response = http.getResponse<Response>();
    // A handler that writes must not be cut short between two of its writes.
    const onlyReads = ['GET', 'HEAD'].includes(http.getRequest<IncomingMessage>().method!);
    const raw = 'raw' in response ? response.raw : response;
    const results = onlyReads
      ? withReadSignal(abortOnHangUp(raw), () => next.handle())
      : next.handle();
    return results.pipe(
      map((result: unknown) =>
        result instanceof Cached ? this.send(result, http.getRequest(), response) : result,
      ),
      // Nobody is there to answer, and a dropped load has been counted.
      catchError((error: unknown) =>
        error === CLIENT_LEFT ? of(undefined) : throwError(() => error),
      ),
    );
  }

  private send(cached: Cached<unknown>, request: IncomingMessage, response: Response): unknown {
    const { httpAdapter } = this.host;
    const vary = response.getHeader('vary');
    const { status, headers, body } = represent(
      cached.payload,
      cached.source,
      request.headers,
      vary ? `Accept-Encoding, ${String(vary)}` : 'Accept-Encoding',
    );
    httpAdapter.status(response, status);
    for (const [name, value] of Object.entries(headers)) {
      httpAdapter.setHeader(response, name, String(value));
    }
    // Nest's Express adapter would turn a Buffer into JSON.
    return body && httpAdapter.getType() === 'express' ? new StreamableFile(body) : body;
  }
}

function abortOnHangUp(response: ServerResponse): AbortSignal {
  if (response.destroyed) return AbortSignal.abort(CLIENT_LEFT);
  const controller = new AbortController();
  response.once('close', () => response.writableEnded || controller.abort(CLIENT_LEFT));
  return controller.signal;
}
