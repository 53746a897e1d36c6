import { Body, Controller, Delete, Get, Param, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Endpoint } from '../platform/http/endpoint.js';
import { SCOPES } from '../platform/http/scopes.js';
import { pageOf, type Page, type PageQuery } from '../platform/pagination.js';
import { idParam } from '../platform/schemas.js';
import {
  callerSchema,
  issuedTokenSchema,
  newTokenSchema,
  tokenSchema,
  tokensQuery,
} from './token.schemas.js';
import type { CallerView, IssuedToken, NewToken, Token } from './token.schemas.js';
import { TokensService } from './tokens.service.js';

@Controller()
export class TokensController {
  constructor(private readonly tokens: TokensService) {}

  @Post('admin/tokens')
  @Endpoint({
    summary: 'Create a named token',
    description: 'Only this answer holds the secret.',
    status: 201,
    noQuery: true,
    returns: issuedTokenSchema,
    problems: { 409: ['name_taken', 'too_many_tokens'] },
  })
  create(@Body({ schema: newTokenSchema }) token: NewToken): Promise<IssuedToken> {
    return this.tokens.create(token);
  }

  @Get('admin/tokens')
  @Endpoint({ summary: 'A page of named tokens', returns: pageOf(tokenSchema) })
  page(@Query({ schema: tokensQuery }) query: PageQuery): Promise<Page<Token>> {
    return this.tokens.page(query);
  }

  @Delete('admin/tokens/:id')
  @Endpoint({
    summary: 'Revoke a named token',
    description: 'Answers once no replica will accept it.',
    status: 204,
    noQuery: true,
    problems: { 404: ['token_not_found'] },
  })
  revoke(@Param('id', { schema: idParam }) id: number): Promise<void> {
    return this.tokens.revoke(id);
  }

  @Get('token')
  @Endpoint({
    summary: 'The name and scopes of the token that asks',
    scope: SCOPES,
    noQuery: true,
    returns: callerSchema,
  })
  own(@Req() { caller }: FastifyRequest): CallerView {
    return { name: caller!.name, scopes: [...caller!.scopes] };
  }
}
