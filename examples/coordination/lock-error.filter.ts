import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import { LockError } from 'catalog-service/lock';
import type { FastifyReply } from 'fastify';

@Catch(LockError)
export class LockErrorFilter implements ExceptionFilter<LockError> {
  catch({ code, message }: LockError, host: ArgumentsHost): void {
    const statusCode = code === 'lock_unavailable' ? 503 : 409;
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    void reply.status(statusCode).send({ statusCode, code, message });
  }
}
