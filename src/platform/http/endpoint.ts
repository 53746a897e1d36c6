import { applyDecorators, HttpCode, type Type } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBearerAuth, ApiExtension, ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { z } from 'zod';
import type { Access } from './access.js';
import type { DirectMethod, DirectRoute } from './direct-routes.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    access?: Access;
    upload?: boolean;
    direct?: DirectRoute;
  }
}

const TOKEN_PROBLEMS: Record<number, string[]> = { 401: ['unauthorized'], 403: ['forbidden'] };

export interface EndpointOptions {
  summary: string;
  description?: string;
  /** A route is admin unless it says otherwise. */
  access?: Access;
  status?: number;
  returns?: z.ZodType;
  /** The body is a file, left unread in `request.raw`. */
  upload?: boolean;
  /**
   * For checkout, where Nest's pipeline would be a large share of the cost: Fastify calls the method
   * itself, with the body that this schema gives and the reply. No pipe or interceptor runs.
   */
  direct?: z.ZodType;
  /** The route's own refusals: `{ 404: ['product_not_found'] }`. */
  problems?: Record<number, string[]>;
}

/** States a route's contract once, for both the access check and the OpenAPI document. */
export function Endpoint(options: EndpointOptions): MethodDecorator {
  const { summary, description, access = 'admin', status = 200, upload } = options;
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
      body: options.direct,
      status,
    };
    RouteConfig({ access, upload, direct })(target, name, descriptor);
  };
  return applyDecorators(
    configure,
    HttpCode(status),
    ApiOperation({ summary, description }),
    ApiExtension('x-access', access),
    ApiResponse({ status, description: summary, standardSchema: options.returns }),
    ...(access === 'public' ? [] : [ApiBearerAuth()]),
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
