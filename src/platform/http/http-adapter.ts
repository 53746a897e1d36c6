import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { randomUUID } from 'node:crypto';
import {
  createServer,
  STATUS_CODES,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from 'node:http';
import type { Duplex } from 'node:stream';
import type { Settings } from '../config/settings.js';
import { Problem } from '../problem.js';
import { AccessCheck, type NamedTokens } from './access.js';
import { addBodyParsers, MAX_JSON_BYTES } from './body-parsers.js';
import { addDirectRoutes } from './direct-routes.js';
import { PROBLEM_TYPE, problemBody, sendProblem } from './problem.filter.js';
import { requestIdOf, RouteTraffic } from './traffic.js';
import { isLoggedWrite, noteCreatedIds } from './write-log.js';

/** Longer than a proxy keeps an idle connection, so it never sends into one that we closed. */
const KEEP_ALIVE_MS = 75_000;
/** Room for 200 long SKUs in a query. */
const MAX_HEADER_BYTES = 64 * 1024;
const DRAIN_LIMIT_MS = 20_000;
const METHODS = ['GET', 'HEAD', 'POST', 'PATCH', 'DELETE'];
/** A browser hides all but a few standard headers from another origin's scripts. */
const EXPOSED_HEADERS = [
  'Allow',
  'Cache-Status',
  'ETag',
  'Idempotent-Replayed',
  'Retry-After',
  'WWW-Authenticate',
  'X-Replica',
  'X-Request-Id',
];

/** May answer a request before Fastify sees it. Returns whether it did. */
export type Shortcut = (request: IncomingMessage, response: ServerResponse) => boolean;

/** Fastify, with what every route shares: identity headers, access, parsing, counts and CORS. */
export class HttpAdapter extends FastifyAdapter {
  readonly traffic = new Map<string, RouteTraffic>();
  /** Told how long each answer took, but for those of the shortcut. */
  onAnswer?: (traffic: RouteTraffic, elapsedMs: number) => void;
  private readonly front: { shortcut?: Shortcut };
  private readonly access: AccessCheck;

  constructor(private readonly settings: Settings) {
    const front: { shortcut?: Shortcut } = {};
    super({
      bodyLimit: MAX_JSON_BYTES,
      genReqId: requestIdOf,
      // What reaches us on an open connection during a shutdown is answered, not refused.
      return503OnClosing: false,
      routerOptions: { maxParamLength: MAX_HEADER_BYTES },
      frameworkErrors: (error: Error, _: FastifyRequest, reply: FastifyReply) =>
        sendProblem(identify(reply, settings), error),
      clientErrorHandler: (error: Error, socket: Duplex) =>
        refuseMalformedHttp(error, socket, settings),
      serverFactory: (route: RequestListener) =>
        createServer(
          { keepAliveTimeout: KEEP_ALIVE_MS, maxHeaderSize: MAX_HEADER_BYTES },
          (request, response) =>
            void (front.shortcut?.(request, response) || route(request, response)),
        ),
    });
    this.front = front;
    this.access = new AccessCheck(settings);
    this.configure(this.getInstance());
  }

  useShortcut(shortcut: Shortcut): void {
    this.front.shortcut = shortcut;
  }

  useNamedTokens(tokens: NamedTokens): void {
    this.access.namedTokens = tokens;
  }

  /** Keyed by the route's pattern and not the URL, so there is a bounded number of them. */
  trafficOf({ method, routeOptions }: FastifyRequest): RouteTraffic {
    const route = routeOptions.url ?? 'unmatched';
    const key = `${method} ${route}`;
    let traffic = this.traffic.get(key);
    if (!traffic) {
      traffic = new RouteTraffic(method, route, this.settings.LOG_LEVEL === 'debug');
      this.traffic.set(key, traffic);
    }
    return traffic;
  }

  /** Takes the place of Nest's own JSON and form parsers. */
  override registerParserMiddleware(): void {
    addBodyParsers(this.getInstance());
  }

  /** Lets running requests finish, and closes each connection once it is idle. */
  override async close(): Promise<undefined> {
    this.front.shortcut = undefined;
    const { server } = this.getInstance<FastifyInstance>();
    const sweep = setInterval(() => server.closeIdleConnections(), 100);
    const limit = setTimeout(() => server.closeAllConnections(), DRAIN_LIMIT_MS);
    await super.close();
    clearInterval(sweep);
    clearTimeout(limit);
  }

  private configure(fastify: FastifyInstance): void {
    // The first hook of all, so that a CORS preflight is identified too.
    this.setOnRequestHook((_, reply, done) => {
      identify(reply, this.settings);
      done();
    });
    fastify.addHook('onRequest', (request, reply, done) =>
      done(request.is404 ? wrongMethod(request, reply) : undefined),
    );
    this.access.addTo(fastify);
    noteCreatedIds(fastify);
    fastify.addHook('onResponse', (request, reply, done) => {
      const traffic = this.trafficOf(request);
      if (isLoggedWrite(request)) traffic.recordWrite(reply.statusCode, request);
      else traffic.record(reply.statusCode, request.id, request.actor);
      this.onAnswer?.(traffic, reply.elapsedTime);
      done();
    });
    addDirectRoutes(fastify);
    const origins = this.settings.CORS_ORIGINS;
    if (origins.length === 0) return;
    this.enableCors({
      origin: origins.includes('*') || origins,
      methods: METHODS,
      exposedHeaders: EXPOSED_HEADERS,
    });
  }
}

function identify(reply: FastifyReply, settings: Settings): FastifyReply {
  return reply.header('x-replica', settings.REPLICA_ID).header('x-request-id', reply.request.id);
}

/** For a request that matched no route: a 405, if its path has a route for another method. */
function wrongMethod(
  { server, method, url }: FastifyRequest,
  reply: FastifyReply,
): Problem | undefined {
  const allowed = METHODS.filter((other) => server.findRoute({ method: other, url }));
  if (allowed.length === 0) return undefined;
  const allow = allowed.join(', ');
  reply.header('allow', allow);
  return new Problem(405, 'method_not_allowed', `This path takes ${allow}, but not ${method}.`);
}

/** Node could not parse the request, so there is no reply object: only the socket. */
function refuseMalformedHttp(
  error: Error & { code?: string },
  socket: Duplex,
  settings: Settings,
): void {
  if (!socket.writable) return void socket.destroy();
  const problem =
    error.code === 'HPE_HEADER_OVERFLOW'
      ? new Problem(431, 'headers_too_large', 'The URL and the headers may be 64 KB at most.')
      : new Problem(400, 'invalid_request', error.message);
  const head = [
    `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}`,
    `Content-Type: ${PROBLEM_TYPE}`,
    'Cache-Control: no-store',
    `X-Replica: ${settings.REPLICA_ID}`,
    `X-Request-Id: ${randomUUID()}`,
    'Connection: close',
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${problemBody(problem)}`, () => socket.destroy());
}
