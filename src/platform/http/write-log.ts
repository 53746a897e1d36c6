import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { idParam } from '../schemas.js';

const createdIds = new WeakMap<FastifyRequest, unknown>();

/** Admin writes, and a named token's other writes. Not sales: they are many, and in the ledger. */
export function isLoggedWrite(request: FastifyRequest): boolean {
  if (request.method === 'GET' || request.method === 'HEAD') return false;
  const { access, scopes } = request.routeOptions.config;
  if (access === 'admin') return true;
  return request.caller?.isNamed === true && !scopes?.includes('stock:sell');
}

/** The id of what a request changed or created. Nothing else of a request or answer is logged. */
export function writtenId(request: FastifyRequest): number | undefined {
  const { id } = request.params as { id?: string };
  return idParam.safeParse(id ?? createdIds.get(request)).data;
}

/** A new row's id is only in the answer, which is gone by the time that the request is logged. */
export function noteCreatedId(reply: FastifyReply, answer: { id?: unknown } | null): void {
  if (reply.statusCode === 201) createdIds.set(reply.request, answer?.id);
}

/** For the answers that Fastify serialises. Whoever sends bytes calls {@link noteCreatedId}. */
export function noteCreatedIds(fastify: FastifyInstance): void {
  fastify.addHook<{ id?: unknown } | null>('preSerialization', (_, reply, answer, done) => {
    noteCreatedId(reply, answer);
    done(null, answer);
  });
}
