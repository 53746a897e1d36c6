import { Logger } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { writtenId } from './write-log.js';

/** The caller's or the proxy's id if it is safe in a header and a log, else a new one. */
export function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers['x-request-id'];
  return typeof given === 'string' && /^[\w.:-]{1,128}$/.test(given) ? given : randomUUID();
}

/** Counts and logs the answers of one route, such as `GET /products/:id`. */
export class RouteTraffic {
  private static readonly logger = new Logger('Http');
  readonly answersByStatus = new Map<number, number>();

  constructor(
    readonly method: string,
    readonly route: string,
    private readonly logsAll: boolean,
  ) {}

  record(status: number, requestId: string, actor: string | null = null): void {
    this.count(status);
    if (this.logsAll) RouteTraffic.logger.debug(this.name, { status, requestId, actor });
  }

  /** For a write that is logged at the default level. */
  recordWrite(status: number, request: FastifyRequest): void {
    this.count(status);
    const { id: requestId, actor } = request;
    RouteTraffic.logger.log(this.name, { status, requestId, actor, id: writtenId(request) });
  }

  private get name(): string {
    return `${this.method} ${this.route}`;
  }

  private count(status: number): void {
    this.answersByStatus.set(status, (this.answersByStatus.get(status) ?? 0) + 1);
  }
}
