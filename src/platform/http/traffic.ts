import { Logger } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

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
    private readonly logLevel: 'log' | 'debug' | undefined,
  ) {}

  record(status: number, requestId: string): void {
    this.answersByStatus.set(status, (this.answersByStatus.get(status) ?? 0) + 1);
    if (!this.logLevel) return;
    RouteTraffic.logger[this.logLevel](`${this.method} ${this.route}`, { status, requestId });
  }
}
