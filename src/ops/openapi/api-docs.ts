import type { INestApplication } from '@nestjs/common';
import { SwaggerModule } from '@nestjs/swagger';
import type { FastifyInstance } from 'fastify';
import { buildDocument } from './document.js';

const DOCS_ROUTE = /^\/(docs($|\/)|openapi\.json$)/;

/** Swagger UI styles itself inline. It may load nothing, and send a token nowhere, but here. */
const CONTENT_SECURITY_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
  "base-uri 'none'; frame-ancestors 'none'";

/**
 * Serves `/openapi.json` and `/docs`. Swagger scans the application itself, which no provider can
 * inject, so this is called before `listen`. The document is built when it is first asked for.
 */
export function serveApiDocs(app: INestApplication): void {
  const fastify = app.getHttpAdapter().getInstance() as FastifyInstance;
  fastify.addHook('onRoute', (route) => {
    if (!DOCS_ROUTE.test(route.url)) return;
    route.config = { ...route.config, access: 'public' };
    route.onRequest = (_, reply, done) => {
      reply.header('content-security-policy', CONTENT_SECURITY_POLICY);
      done();
    };
  });
  SwaggerModule.setup('docs', app, () => buildDocument(app), {
    raw: ['json'],
    jsonDocumentUrl: 'openapi.json',
    customSiteTitle: 'catalog-service API',
    swaggerOptions: { layout: 'BaseLayout', tryItOutEnabled: true, displayRequestDuration: true },
  });
}
