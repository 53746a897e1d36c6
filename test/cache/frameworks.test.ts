import { Controller, Get, Inject, Param, Post, Req, UseInterceptors } from '@nestjs/common';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { Test } from '@nestjs/testing';
import { once } from 'node:events';
import supertest from 'supertest';
import { expect, onTestFinished, test } from 'vitest';
import {
  CachedResponseInterceptor,
  CacheModule,
  CacheService,
  TypeOrmClockStore,
} from '../../src/cache/index.js';
import { gate } from '../support/steps.js';
import { openDataSource, waitFor } from './library.js';

const VALUE = { text: 'é'.repeat(2000) };

test.each([
  ['Express', ExpressAdapter],
  ['Fastify', FastifyAdapter],
])('on %s: values, ready responses, 503 and hang-ups', async (_, Adapter) => {
  const [release, entered, shed] = [gate(), gate(), [] as string[]];
  const [writing, written] = [gate(), [] as string[]];

  @Controller()
  @UseInterceptors(CachedResponseInterceptor)
  class Routes {
    constructor(@Inject(CacheService) private readonly cache: CacheService) {}

    @Get('plain')
    plain() {
      return this.cache.getOrLoad({ prefix: 'plain', tags: [] }, async () => VALUE);
    }

    @Get('ready')
    ready() {
      return this.cache.read({ prefix: 'ready', tags: [] }, async () => VALUE);
    }

    @Post('write')
    async write(@Req() request: any) {
      writing.open();
      await once((request.raw ?? request).socket, 'close');
      written.push(await this.cache.getOrLoad({ prefix: 'written', tags: [] }, async () => 'all'));
    }

    @Get('slow/:key')
    slow(@Param('key') key: string) {
      if (key === 'left') setImmediate(entered.open);
      return this.cache.read({ prefix: 'slow', key, tags: [] }, () => release.opened);
    }
  }

  const cache = CacheModule.forRootAsync({
    useFactory: async () => ({
      clock: new TypeOrmClockStore(await openDataSource()),
      maxLoads: 1,
      readTimeoutMs: 750,
      onShed: ({ reason }) => shed.push(reason),
    }),
  });
  const module = await Test.createTestingModule({
    imports: [cache],
    controllers: [Routes],
  }).compile();
  const app = module.createNestApplication(new Adapter(), {
    logger: false,
    forceCloseConnections: true,
  });
  await app.listen(0, '127.0.0.1');
  onTestFinished(() => (release.open(), app.close()));
  const url = await app.getUrl();
  const http = supertest(url);

  await http.get('/plain').expect(200, VALUE);
  await http
    .get('/ready')
    .expect(200, VALUE)
    .expect('Content-Encoding', 'gzip')
    .expect('Cache-Status', /miss/);
  const { headers } = await http
    .get('/ready')
    .set('Accept-Encoding', 'identity')
    .expect(200, VALUE);
  await http.get('/ready').set('If-None-Match', headers.etag).expect(304);

  const writer = new AbortController();
  const posted = fetch(`${url}/write`, { method: 'POST', signal: writer.signal });
  await writing.opened;
  writer.abort();
  await expect(posted).rejects.toThrow();
  await waitFor(() => expect(written).toEqual(['all']));

  await http.get('/slow/first').expect(503);
  const client = new AbortController();
  const left = fetch(`${url}/slow/left`, { signal: client.signal });
  await entered.opened;
  client.abort();
  await expect(left).rejects.toThrow();
  await waitFor(() => expect(shed).toEqual(['read_timeout', 'load_dropped']));
});
