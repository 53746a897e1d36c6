import { applyDecorators, HttpCode, UseGuards, type CanActivate, type Type } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBearerAuth, ApiExtension, ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { DirectMethod, DirectRoute } from './direct-routes.js';
import { accessOf, type Access, type Scope } from './scopes.js';
import { validate } from './validation.pipe.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    access?: Access;
    /** Any one of them opens the route. */
    scopes?: readonly Scope[];
    upload?: boolean;
    direct?: DirectRoute;
  }
}

const TOKEN_PROBLEMS: Record<number, string[]> = { 401: ['unauthorized'], 403: ['forbidden'] };

const emptyQuery = z.strictObject({});
const refuseQuery: CanActivate = {
  canActivate(context) {
    validate(emptyQuery, context.switchToHttp().getRequest<FastifyRequest>().query, 'query');
    return true;
  },
};

export interface EndpointOptions {
  summary: string;
  description?: string;
  /** The scope that a token needs, or several of which it needs one. The default is `admin`. */
  scope?: Scope | readonly Scope[];
  /**
   * `public` stands in place of a scope, for a route that needs no token. `admin` keeps the
   * settings' weaker tokens out of a route, although they have its scope.
   */
  access?: 'public' | 'admin';
  /** Refuses every query parameter. Not for a direct route. */
  noQuery?: boolean;
  status?: number;
  returns?: z.ZodType;
  /** The body is a file, left unread in `request.raw`. */
  upload?: boolean;
  /**
   * For checkout and search, where Nest's pipeline would be a large share of the cost: Fastify calls
   * the method itself, with the body (or a GET's query) that this schema gives, and the reply. No
   * pipe or interceptor runs.
   */
  direct?: z.ZodType;
  /** The route's own refusals: `{ 404: ['product_not_found'] }`. */
  problems?: Record<number, string[]>;
}

/** States a route's contract once, for both the access check and the OpenAPI document. */
export function Endpoint(options: EndpointOptions): MethodDecorator {
  const { summary, description, scope = 'admin', status = 200, upload } = options;
  const scopes = typeof scope === 'string' ? [scope] : scope;
  const access = options.access ?? accessOf(scopes);
  const problems: Record<number, string[]> = {
    400: ['invalid_request'],
    ...(access === 'public' ? {} : TOKEN_PROBLEMS),
    503: ['database_unavailable', 'database_busy', 'overloaded'],
    ...options.problems,
  };
  const configure: MethodDecorator = (target, name, descriptor) => {
    const direct = options.direct && {
      controller: target.constructor as Type<object>,
      method: descriptor.value as DirectMethod,
      input: options.direct,
      status,
    };
    RouteConfig({ access, scopes, upload, direct })(target, name, descriptor);
  };
  return applyDecorators(
    configure,
    HttpCode(status),
    ApiOperation({ summary, description }),
    ApiExtension('x-access', access),
    ApiResponse({ status, description: summary, standardSchema: options.returns }),
    ...(access === 'public' ? [] : [ApiBearerAuth(), ApiExtension('x-scopes', scopes)]),
    ...(options.noQuery ? [UseGuards(refuseQuery)] : []),
    ...Object.entries(problems).map(([code, names]) => problemResponse(Number(code), names)),
  );
}

function problemResponse(status: number, codes: string[]): MethodDecorator {
  return ApiResponse({
    status,
    description: codes.map((code) => `\`${code}\``).join(', '),
    content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } },
  });
}
