import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { represent, type Payload } from '../cache/index.js';
import { SETTINGS, type Settings } from '../platform/config/settings.js';
import type { HttpAdapter } from '../platform/http/http-adapter.js';
import { requestIdOf, type RouteTraffic } from '../platform/http/traffic.js';

/** Browsers and CDNs may keep a public answer, but must ask before each use: a 304 is cheap. */
export const PUBLIC_CACHE_CONTROL = 'public, no-cache';

const MAX_URLS = 10_000;
const MAX_URL_LENGTH = 512;

type Peek = () => Payload | undefined;

/**
 * Answers memory hits straight from Node's request, before Fastify and Nest.
 *
 * It knows no routes. Once a controller has answered a public URL from memory, that answer's `peek`
 * says what the same URL gets. Anything but a plain hit goes on to that controller.
 */
@Injectable()
export class HitShortcut implements OnModuleInit {
  private readonly vary: string;
  private readonly usesCors: boolean;
  private readonly known = new LRUCache<string, { peek: Peek; traffic: RouteTraffic }>({
    max: MAX_URLS,
  });

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly host: HttpAdapterHost<HttpAdapter>,
  ) {
    this.usesCors = settings.CORS_ORIGINS.length > 0;
    this.vary = this.usesCors ? 'Accept-Encoding, Origin' : 'Accept-Encoding';
  }

  onModuleInit(): void {
    // A command-line run has no server.
    this.host.httpAdapter?.useShortcut((request, response) => this.answer(request, response));
  }

  learn(request: FastifyRequest, peek: Peek): void {
    if (request.method !== 'GET' || request.url.length > MAX_URL_LENGTH) return;
    this.known.set(request.url, { peek, traffic: this.host.httpAdapter.trafficOf(request) });
  }

  private answer(request: IncomingMessage, response: ServerResponse): boolean {
    if (request.method !== 'GET' || (this.usesCors && request.headers.origin)) return false;
    const known = this.known.get(request.url!);
    const payload = known?.peek();
    if (!known || !payload) return false;

    const { status, headers, body } = represent(payload, 'memory', request.headers, this.vary);
    const requestId = requestIdOf(request);
    headers['cache-control'] = PUBLIC_CACHE_CONTROL;
    headers['x-replica'] = this.settings.REPLICA_ID;
    headers['x-request-id'] = requestId;
    response.writeHead(status, headers).end(body);
    known.traffic.record(status, requestId);
    return true;
  }
}
