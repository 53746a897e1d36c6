import type { INestApplication } from '@nestjs/common';
import {
  DocumentBuilder,
  SwaggerModule,
  type OpenAPIObject,
  type OperationObject,
} from '@nestjs/swagger';
import { VERSION } from '../../platform/version.js';
import { addExamples } from './examples.js';
import { toJsonSchema } from './json-schema.js';
import { addSharedParts, SHARED_COMPONENTS } from './shared-parts.js';

const INTRODUCTION = `
A route is public, or names the scope that a token needs for it. The scope \`admin\` opens every route.

Errors are RFC 9457 \`application/problem+json\`. Branch on \`code\`: each response lists its codes.
Prices are decimal strings, and times are UTC. Follow a list's \`nextCursor\` until it is null.

**To try the examples**, press Authorize and give the admin token. It is the setting \`ADMIN_TOKEN\` or, without it,
in the file \`data/admin-token\`. Run them from the top: they create one product, \`JUG-GREEN\`, and then stock and sell it.
Where a path has an \`id\`, give the one that an earlier example answered with. Leave each \`DELETE\` until the end.

**Each stock operation needs a new \`Idempotency-Key\`.** The same key again only repeats the first answer, or is refused if the body differs.`;

/** In the order shown. An operation belongs to the first section whose pattern fits its path. */
const SECTIONS = [
  { name: 'Categories', paths: /^\/(index|(admin\/)?categories)/, about: 'The menu and the tree' },
  {
    name: 'Products',
    paths: /^\/(availability|search|variants|(admin\/)?products)/,
    about: 'What is for sale',
  },
  { name: 'Flash sales', paths: /^\/(admin\/)?flash-sales/, about: 'Prices and quotas for a time' },
  { name: 'Imports', paths: /^\/imports/, about: 'A whole catalog from a file' },
  { name: 'Exports', paths: /^\/exports/, about: 'The catalog and its stock as files' },
  { name: 'Stock', paths: /^\/stock/, about: 'Quantities, reservations and the ledger' },
  { name: 'Events', paths: /^\/events/, about: 'The feed of changes' },
  { name: 'Users', paths: /^\/users/, about: 'A cached directory' },
  { name: 'Tokens', paths: /^\/(admin\/)?token/, about: 'Who may do what' },
  { name: 'Webhooks', paths: /^\/admin\/webhooks/, about: 'Events, sent to your URL' },
  { name: 'Operations', paths: /^\/($|admin|health|metrics)/, about: 'Watch and run the service' },
];

/** The OpenAPI document, from the schemas that validate requests and each route's `@Endpoint`. */
export function buildDocument(app: INestApplication): OpenAPIObject {
  const outline = new DocumentBuilder()
    .setOpenAPIVersion('3.1.0')
    .setTitle('catalog-service')
    .setVersion(VERSION)
    .setDescription(INTRODUCTION.trim())
    .addSecurity('bearer', { type: 'http', scheme: 'bearer' })
    .build();
  const document = SwaggerModule.createDocument(app, outline, {
    standardSchemaConverter: toJsonSchema,
  });

  document.tags = SECTIONS.map(({ name, about }) => ({ name, description: about }));
  document.components = {
    ...document.components,
    ...SHARED_COMPONENTS,
    schemas: { ...document.components?.schemas, ...SHARED_COMPONENTS.schemas },
  };
  for (const [path, methods] of Object.entries(document.paths)) {
    const section = SECTIONS.find(({ paths }) => paths.test(path));
    for (const [method, operation] of Object.entries(methods) as [string, OperationObject][]) {
      operation.operationId = operationId(method, path);
      if (section) operation.tags = [section.name];
      addSharedParts(method, path, operation);
      addExamples(operation);
    }
  }
  return document;
}

/** `getProductsById`. Generated clients use it as a name, so it must not follow our class names. */
function operationId(method: string, path: string): string {
  const words = path.replaceAll('{', 'by/').match(/[a-z\d]+/gi) ?? ['console'];
  return method + words.map((word) => word[0]!.toUpperCase() + word.slice(1)).join('');
}
