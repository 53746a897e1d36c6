import { Controller, Get, Query, Res } from '@nestjs/common';
import { ApiResponse } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { represent } from '../cache/index.js';
import { PUBLIC_CACHE_CONTROL } from '../caching/index.js';
import { Endpoint } from '../platform/http/endpoint.js';
import { documentedParameters, searchRequest, type SearchRequest } from './search-query.js';
import { searchAnswerSchema } from './search.schemas.js';
import { SearchService } from './search.service.js';

const FROM_INDEX = 'catalog-service; fwd=bypass; detail=index';

@Controller('search')
export class SearchController {
  constructor(private readonly service: SearchService) {}

  @Get()
  @Endpoint({
    summary: 'Search, filter and count products',
    description:
      'Repeat a filter for "any of these"; different filters must all hold. Prices, `inStock`, `onSale` and options must hold for one and the same variant. `page` times `limit` is at most 10,000.',
    access: 'public',
    returns: searchAnswerSchema,
    direct: searchRequest,
    problems: { 503: ['index_building', 'search_off'] },
  })
  @ApiResponse({ status: 304, description: 'The ETag in `If-None-Match` is current' })
  async search(
    @Query({ schema: documentedParameters }) request: SearchRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { payload, source } = await this.service.search(request);
    const asked = reply.request.headers;
    // Each answer is sent once, so it is compressed only for a client that may want that.
    if (asked['accept-encoding']?.includes('gzip')) await payload.prepare('response');
    const vary = reply.hasHeader('vary') ? 'Accept-Encoding, Origin' : 'Accept-Encoding';
    const { status, headers, body } = represent(payload, source, asked, vary);
    headers['cache-control'] = PUBLIC_CACHE_CONTROL;
    if (source !== 'stale') headers['cache-status'] = FROM_INDEX;
    reply.status(status).headers(headers).send(body);
  }
}
