import { hash } from 'node:crypto';
import type { Settings } from '../config/settings.js';
import { Problem } from '../problem.js';

/** Who may call a route. The admin token opens all of them. */
export type Access = 'public' | 'service' | 'metrics' | 'admin';

export class Tokens {
  /** Keyed by digest, so the time a look-up takes says nothing about a token. */
  private readonly grants = new Map<string, Access[]>();

  constructor(settings: Settings) {
    this.grant('admin', settings.ADMIN_TOKEN);
    this.grant('service', settings.SERVICE_TOKEN);
    this.grant('metrics', settings.METRICS_TOKEN);
  }

  /** Why this Authorization header may not use a route that needs `access`, if it may not. */
  refusal(access: Access, authorization = ''): Problem | undefined {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    const granted = token && this.grants.get(hash('sha256', token));
    if (!granted) {
      return new Problem(401, 'unauthorized', 'Send a valid token as "Authorization: Bearer …".');
    }
    if (granted.includes(access) || granted.includes('admin')) return undefined;
    return new Problem(403, 'forbidden', `This route needs the ${access} token.`);
  }

  private grant(access: Access, tokens: string[]): void {
    for (const digest of tokens.map((token) => hash('sha256', token))) {
      this.grants.set(digest, [...(this.grants.get(digest) ?? []), access]);
    }
  }
}
