import { createParamDecorator } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Scope } from './scopes.js';

/** Begins the actor of a token in the settings, such as `settings:admin`, and no named token's. */
export const SETTINGS_ACTOR_PREFIX = 'settings:';

/** Whoever holds a valid token. */
export interface Caller {
  /** The actor in events and the log. */
  name: string;
  scopes: readonly Scope[];
  /** False for a token in the settings. */
  isNamed: boolean;
}

declare module 'fastify' {
  interface FastifyRequest {
    /** Null on a public route, where no token is looked at. */
    caller: Caller | null;
    /** The caller's name. */
    readonly actor: string | null;
  }
}

/** Gives a handler `request.actor`. */
export const Actor = createParamDecorator(
  (_: unknown, context): string | null => context.switchToHttp().getRequest<FastifyRequest>().actor,
);
