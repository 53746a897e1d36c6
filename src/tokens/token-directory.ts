import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { CacheService, tagOf } from '../cache/index.js';
import { DatabaseHealth } from '../platform/database/database-health.js';
import type { CallersByDigest } from '../platform/http/access.js';
import type { HttpAdapter } from '../platform/http/http-adapter.js';
import type { Scope } from '../platform/http/scopes.js';
import { TOKEN_TABLE } from './token.entity.js';

/** How long a token that direct SQL has deleted can last, if the binlog is not followed. */
const TTL_SECONDS = 10;

/**
 * Gives the access check all named tokens at once, so that an unknown token costs no query.
 *
 * They are a local copy and no cache entry. An entry could come from Redis, where whoever can
 * write could add a token, and it would wait for a load slot behind slow catalog loads.
 */
@Injectable()
export class TokenDirectory implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost<HttpAdapter>,
    private readonly cache: CacheService,
    private readonly health: DatabaseHealth,
  ) {}

  onModuleInit(): void {
    const tags = [tagOf(TOKEN_TABLE)];
    const copy = this.cache.localCopy({ tags, ttlSeconds: TTL_SECONDS, load: () => this.load() });
    // A command-line run has no server.
    this.host.httpAdapter?.useNamedTokens(copy);
  }

  /** On the probe's connection, like the clock's poll: checkout must not wait for a full pool. */
  private async load(): Promise<CallersByDigest> {
    const rows = await this.health.probe<Record<'digest' | 'name' | 'scopes', string>>(
      `SELECT digest, name, scopes FROM ${TOKEN_TABLE}`,
    );
    return new Map(
      rows.map(({ digest, name, scopes }) => [
        digest,
        { name, scopes: scopes.split(',') as Scope[], isNamed: true },
      ]),
    );
  }
}
