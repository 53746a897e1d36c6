import { createParamDecorator, RequestTimeoutException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';

/** A signal that aborts when the client hangs up, so that an abandoned request takes nothing. */
export const ClientLeft = createParamDecorator((_: unknown, context): AbortSignal => {
  const controller = new AbortController();
  const response = context.switchToHttp().getResponse<FastifyReply>().raw;
  response.once('close', () => {
    if (!response.writableEnded) controller.abort(new RequestTimeoutException());
  });
  return controller.signal;
});
