import type { FastifyContextConfig, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { hash } from 'node:crypto';
import type { Settings } from '../config/settings.js';
import { Problem } from '../problem.js';
import { SETTINGS_ACTOR_PREFIX, type Caller } from './actor.js';
import { opens, SETTINGS_SCOPES } from './scopes.js';

/** Begins every named token. Any other token is judged without the database. */
export const NAMED_TOKEN_PREFIX = 'cst_';

/** Tokens are stored and looked up by digest, so the time a look-up takes says nothing of one. */
export const digestOf = (token: string): string => hash('sha256', token);

export type CallersByDigest = ReadonlyMap<string, Caller>;

/** The named tokens, without any whose revocation has been answered. */
export interface NamedTokens {
  /** Undefined if only `get` can tell. */
  peek(): CallersByDigest | undefined;
  get(): Promise<CallersByDigest>;
}

/** Finds who sent a request, and refuses it unless their token has one of the route's scopes. */
export class AccessCheck {
  /** Set once the modules have started, which is before the server listens. */
  namedTokens!: NamedTokens;
  private readonly inSettings = new Map<string, Caller>();

  constructor(settings: Settings) {
    // A token that is in several settings has the scopes of all, and the name of the last.
    this.grant('metrics', settings.METRICS_TOKEN);
    this.grant('service', settings.SERVICE_TOKEN);
    this.grant('admin', settings.ADMIN_TOKEN);
  }

  /** A hook and not a Nest guard: a caller without a token is refused before its body is read. */
  addTo(fastify: FastifyInstance): void {
    fastify.decorateRequest('caller', null);
    fastify.decorateRequest('actor', {
      getter(this: FastifyRequest) {
        return this.caller?.name ?? null;
      },
    });
    fastify.addHook('onRequest', (request, reply, done) => this.check(request, reply, done));
  }

  /** Checkout passes through here, so the usual case has one hash and no promise. */
  private check(request: FastifyRequest, reply: FastifyReply, done: (error?: Error) => void): void {
    const route = request.routeOptions.config;
    if (request.is404 || route.access === 'public') return done();
    reply.header('cache-control', 'private, no-store');

    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
    const digest = digestOf(token);
    const caller = this.inSettings.get(digest);
    if (caller || !token.startsWith(NAMED_TOKEN_PREFIX)) return done(admit(request, route, caller));

    const named = this.namedTokens.peek();
    if (named) return done(admit(request, route, named.get(digest)));
    this.namedTokens.get().then((loaded) => done(admit(request, route, loaded.get(digest))), done);
  }

  private grant(kind: keyof typeof SETTINGS_SCOPES, tokens: string[]): void {
    for (const digest of new Set(tokens.map(digestOf))) {
      const scopes = [...(this.inSettings.get(digest)?.scopes ?? []), ...SETTINGS_SCOPES[kind]];
      this.inSettings.set(digest, { name: SETTINGS_ACTOR_PREFIX + kind, scopes, isNamed: false });
    }
  }
}

/** Returns the refusal, if there is one. A known caller is noted either way, for the log. */
function admit(
  request: FastifyRequest,
  { access = 'admin', scopes = ['admin'] }: FastifyContextConfig,
  caller: Caller | undefined,
): Problem | undefined {
  if (!caller) {
    return new Problem(401, 'unauthorized', 'Send a valid token as "Authorization: Bearer …".');
  }
  request.caller = caller;
  if (opens(caller.scopes, access === 'admin' && !caller.isNamed ? [] : scopes)) return undefined;
  const needed = caller.isNamed ? `scope ${scopes.join(' or ')}` : `${access} token`;
  return new Problem(403, 'forbidden', `This route needs the ${needed}.`);
}
