import { Injectable } from '@nestjs/common';
import { randomBytes } from 'node:crypto';
import { CacheEvict, CacheService, tagOf } from '../cache/index.js';
import { Database } from '../platform/database/database.js';
import { digestOf, NAMED_TOKEN_PREFIX } from '../platform/http/access.js';
import { readCursor, toPage, type Page, type PageQuery } from '../platform/pagination.js';
import { id } from '../platform/schemas.js';
import { claimRoom, deleteToken, findTokens, insertToken } from './token-store.js';
import { TOKEN_TABLE } from './token.entity.js';
import type { IssuedToken, NewToken, Token } from './token.schemas.js';

@Injectable()
export class TokensService {
  constructor(
    readonly cache: CacheService,
    private readonly database: Database,
  ) {}

  async page({ limit, cursor }: PageQuery): Promise<Page<Token>> {
    const afterId = readCursor(cursor, id) ?? 0;
    const tokens = await this.database.read((db) => findTokens(db, afterId, limit + 1));
    return toPage(tokens, limit, (token) => token.id);
  }

  /** Returns once every replica accepts the token. */
  @CacheEvict({ tags: (token: IssuedToken) => [tagOf(TOKEN_TABLE, token.id)] })
  create(fields: NewToken): Promise<IssuedToken> {
    const token = NAMED_TOKEN_PREFIX + randomBytes(32).toString('base64url');
    return this.database.transaction(async (tx) => {
      await claimRoom(tx, this.database.forUpdate);
      return { ...(await insertToken(tx, fields, digestOf(token))), token };
    });
  }

  /** Returns once no replica accepts the token. */
  @CacheEvict({ tags: (_: void, id: number) => [tagOf(TOKEN_TABLE, id)] })
  revoke(id: number): Promise<void> {
    return this.database.transaction((tx) => deleteToken(tx, id));
  }
}
