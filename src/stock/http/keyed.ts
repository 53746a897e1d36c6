import { applyDecorators } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { Endpoint, type EndpointOptions } from '../../platform/http/endpoint.js';
import { Problem } from '../../platform/problem.js';
import type { Success } from '../operations/operation.js';

const MAX_KEY_LENGTH = 255;

/** Why lines that take units can be refused. */
export const SALE_PROBLEMS = {
  404: ['sku_not_found', 'location_not_found', 'flash_sale_not_found'],
  409: [
    'insufficient_stock',
    'sale_not_started',
    'sale_ended',
    'sale_sold_out',
    'customer_limit',
    'sale_only',
  ],
};

/** An {@link Endpoint} that takes an idempotency key, and by default answers 201. */
export function Keyed(options: EndpointOptions): MethodDecorator {
  const problems = { ...options.problems, 422: ['idempotency_key_reused'] };
  return applyDecorators(
    Endpoint({ status: 201, ...options, problems }),
    ApiHeader({
      name: 'Idempotency-Key',
      required: true,
      description: 'A repeat gets the first success again, with `Idempotent-Replayed: true`',
      schema: { type: 'string', minLength: 1, maxLength: MAX_KEY_LENGTH },
    }),
  );
}

export async function answerKeyed(
  reply: FastifyReply,
  apply: (key: string, actor: string | null) => Promise<Success>,
): Promise<void> {
  const key = reply.request.headers['idempotency-key'];
  if (typeof key !== 'string' || key === '' || key.length > MAX_KEY_LENGTH) {
    const expected = `is a required header, of 1 to ${MAX_KEY_LENGTH} characters`;
    throw Problem.invalid('Idempotency-Key', expected);
  }
  const success = await apply(key, reply.request.actor);
  if (success.replayed) reply.header('idempotent-replayed', 'true');
  reply.type('application/json; charset=utf-8').send(success.answer());
}
