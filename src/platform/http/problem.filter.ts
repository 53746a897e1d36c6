import {
  Catch,
  HttpException,
  Logger,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { Problem } from '../problem.js';

export const problemSchema = z.looseObject({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string().describe('Stable: branch on this'),
  detail: z.string(),
});

export const PROBLEM_TYPE = 'application/problem+json; charset=utf-8';

export function problemBody({ status, code, message: detail, members }: Problem): string {
  const title = STATUS_CODES[status];
  return JSON.stringify({ type: 'about:blank', title, status, code, detail, ...members });
}

/** Turns whatever a request threw into problem+json. Only a bug is logged, and is a 500. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    sendProblem(host.switchToHttp().getResponse(), error);
  }
}

export function sendProblem(reply: FastifyReply, error: unknown): void {
  const problem = error instanceof Problem ? error : toProblem(error as Error, reply.request.id);
  // Unless told not to, a CDN may keep a 404 and go on serving it once the product exists.
  const isUncacheable = String(reply.getHeader('cache-control')).includes('no-store');
  if (!isUncacheable) reply.header('cache-control', 'no-store');
  if (problem.status === 503) reply.header('retry-after', '1');
  if (problem.status === 401) reply.header('www-authenticate', 'Bearer');
  reply.status(problem.status).type(PROBLEM_TYPE).send(problemBody(problem));
}

/** Nest, Fastify and the cache refuse some requests themselves: an unknown route, a body too large. */
function toProblem(error: Error & { statusCode?: number }, requestId: string): Problem {
  const status = error instanceof HttpException ? error.getStatus() : (error.statusCode ?? 500);
  if (status === 404) return new Problem(404, 'route_not_found', error.message);
  if (status === 413) return new Problem(413, 'body_too_large', 'A JSON body may be 1 MB at most.');
  if (status === 415) return new Problem(415, 'unsupported_media_type', error.message);
  if (status === 503) return Problem.overloaded(error.message);
  if (status < 500) return new Problem(400, 'invalid_request', error.message);
  new Logger('Http').error('A request failed', { err: error, requestId });
  return new Problem(500, 'internal_error', `The log has the cause, under request ${requestId}.`);
}
