import type {
  ComponentsObject,
  HeaderObject,
  OperationObject,
  ReferenceObject,
  ResponseObject,
  SchemaObject,
} from '@nestjs/swagger';
import { z } from 'zod';
import { lineErrorSchema } from '../../platform/http/lines.js';
import { problemSchema } from '../../platform/http/problem.filter.js';
import type { Access, Scope } from '../../platform/http/scopes.js';
import { toJsonSchema } from './json-schema.js';

const level = z.object({ sku: z.string(), location: z.string().optional() });

const problemWithMembers = problemSchema.extend({
  errors: z
    .array(
      z.union([
        z
          .object({ field: z.string(), message: z.string() })
          .extend(lineErrorSchema.partial().shape),
        z.object({ line: z.int(), message: z.string() }),
        z.object({ ...lineErrorSchema.shape, flashSaleId: z.int().optional() }),
      ]),
    )
    .optional()
    .describe('What is wrong: by field in a request, by line in a file, by SKU in `items`'),
  shortages: z
    .array(level.extend({ requested: z.int(), available: z.int() }))
    .optional()
    .describe('With `insufficient_stock`'),
  mismatches: z
    .array(level.extend({ onHand: z.int(), expectedOnHand: z.int() }))
    .optional()
    .describe('With `count_mismatch`'),
});

const header = (description: string): HeaderObject => ({
  description,
  required: true,
  schema: { type: 'string' },
});

const HEADERS = {
  'X-Replica': header('The replica that answered'),
  'X-Request-Id': header('Names this request in the logs'),
  ETag: header('Send it back in `If-None-Match` or `If-Match`'),
  'Cache-Status': header('RFC 9211. `detail=stale` marks the last good copy: the database is down'),
  'Retry-After': header('Seconds to wait before trying again'),
  'WWW-Authenticate': header('`Bearer`'),
  'Idempotent-Replayed': { ...header('`true` on the answer to a repeat'), required: false },
};
type HeaderName = keyof typeof HEADERS;

export const SHARED_COMPONENTS = {
  schemas: {
    Problem: toJsonSchema(problemWithMembers, { schemaType: 'output' })!.schema as SchemaObject,
  },
  headers: HEADERS,
  parameters: {
    'If-None-Match': {
      name: 'If-None-Match',
      in: 'header',
      description: 'The `ETag` of a copy that you hold',
      schema: { type: 'string' },
    },
  },
} satisfies ComponentsObject;

type AccessFields = { 'x-access': Access; 'x-scopes': Scope[] };

/** Adds what the HTTP layer does for every route, and so no controller declares. */
export function addSharedParts(method: string, path: string, operation: OperationObject): void {
  const responses = operation.responses as Record<string, ResponseObject>;
  const { 'x-access': access, 'x-scopes': scopes } = operation as OperationObject & AccessFields;
  if (access === 'public') operation.security = [];
  else
    operation.description = `${tokenNeeded(access, scopes)} ${operation.description ?? ''}`.trim();

  // A body is read wherever the method allows one, whether or not the route wants it.
  if (method !== 'get') {
    responses[413] ??= { ...responses[400], description: '`body_too_large`' };
    responses[415] ??= { ...responses[400], description: '`unsupported_media_type`' };
  }
  // An empty path parameter matches no route.
  if (path.includes('{') && responses[404]) responses[404].description += ', `route_not_found`';
  if (304 in responses) {
    operation.parameters = [...(operation.parameters ?? []), refer('parameters', 'If-None-Match')];
  }
  for (const [status, response] of Object.entries(responses)) {
    const shared = headersOf(Number(status), operation).map((name) => [
      name,
      refer('headers', name),
    ]);
    response.headers = { ...response.headers, ...(Object.fromEntries(shared) as object) };
  }
}

function tokenNeeded(access: Access, scopes: Scope[]): string {
  if (access === 'any') return 'Needs a token, of any scope.';
  const named = scopes.map((scope) => `**${scope}**`).join(' or ');
  return `Needs the scope ${named}, or the **${access}** token.`;
}

function headersOf(status: number, { responses, parameters }: OperationObject): HeaderName[] {
  const isKeyed = parameters?.some((each) => 'name' in each && each.name === 'Idempotency-Key');
  const names: HeaderName[] = ['X-Replica', 'X-Request-Id'];
  if (304 in responses && status < 400) names.push('ETag', 'Cache-Status');
  if (isKeyed && status < 400) names.push('Idempotent-Replayed');
  if (status === 401) names.push('WWW-Authenticate');
  if (status === 503) names.push('Retry-After');
  return names;
}

function refer(kind: keyof ComponentsObject, name: HeaderName | 'If-None-Match'): ReferenceObject {
  return { $ref: `#/components/${kind}/${name}` };
}
