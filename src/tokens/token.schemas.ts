import { z } from 'zod';
import { SETTINGS_ACTOR_PREFIX } from '../platform/http/actor.js';
import { SCOPES } from '../platform/http/scopes.js';
import { pageQuery } from '../platform/pagination.js';
import { id } from '../platform/schemas.js';

/** The service's own work has the actor null, which a reader may show as either word. */
const RESERVED_NAME = new RegExp(`^(${SETTINGS_ACTOR_PREFIX}|(system|null)$)`, 'i');

const scopes = z.array(z.enum(SCOPES));

export const callerSchema = z.object({
  name: z.string().describe('The `actor` in events and the log'),
  scopes,
});
export type CallerView = z.output<typeof callerSchema>;

export const tokenSchema = z
  .object({ id, ...callerSchema.shape, createdAt: z.iso.datetime() })
  .meta({ id: 'Token' });
export type Token = z.output<typeof tokenSchema>;

export const issuedTokenSchema = z.object({
  ...tokenSchema.shape,
  token: z.string().describe('The secret. It is never shown again.'),
});
export type IssuedToken = z.output<typeof issuedTokenSchema>;

export const newTokenSchema = z.strictObject({
  // ASCII only, so that no name can break a log line or be spelt with another's look-alike letters.
  name: z
    .string()
    .trim()
    .max(64)
    .regex(
      /^[A-Za-z0-9][\w .,:@/+()-]*$/,
      'must begin with an ASCII letter or digit, and hold only those, spaces and _.,:@/+()-',
    )
    .refine((name) => !RESERVED_NAME.test(name), {
      error: `must not be "system" or "null", or begin with "${SETTINGS_ACTOR_PREFIX}"`,
    }),
  scopes: scopes.min(1).max(SCOPES.length),
});
export type NewToken = z.output<typeof newTokenSchema>;

export const tokensQuery = pageQuery.strict();
