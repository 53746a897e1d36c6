import type { FastifyInstance } from 'fastify';
import { Problem } from '../problem.js';

export const MAX_JSON_BYTES = 1024 * 1024;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function addBodyParsers(fastify: FastifyInstance): void {
  fastify.removeAllContentTypeParsers();

  fastify.addContentTypeParser<Buffer>(
    'application/json',
    { parseAs: 'buffer' },
    (_, body, done) => {
      let value: unknown;
      try {
        // Many clients label every request as JSON, also those that have no body.
        if (body.length > 0) value = JSON.parse(utf8.decode(body));
      } catch (error) {
        return done(Problem.invalid('body', `is not valid JSON: ${(error as Error).message}`));
      }
      done(null, value);
    },
  );

  fastify.addContentTypeParser('*', (request, _, done) => {
    const empty = request.headers['content-length'] === '0';
    if (empty || request.is404 || request.routeOptions.config.upload) return done(null);
    done(new Problem(415, 'unsupported_media_type', 'Send "Content-Type: application/json".'));
  });
}
