import { Injectable, type OnModuleInit, type Type } from '@nestjs/common';
import { HttpAdapterHost, ModuleRef } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, RouteOptions } from 'fastify';
import type { z } from 'zod';
import { sendProblem } from './problem.filter.js';
import { validate } from './validation.pipe.js';

export type DirectMethod = (input: unknown, reply: FastifyReply) => Promise<void>;

/** A controller method that Fastify calls itself. See `direct` in `EndpointOptions`. */
export interface DirectRoute {
  controller: Type<object>;
  method: DirectMethod;
  /** Of the query for a GET, and otherwise of the body. */
  input: z.ZodType;
  status: number;
}

/** Gives each direct route a handler that skips Nest's pipeline and its dozen promises. */
export function addDirectRoutes(fastify: FastifyInstance): void {
  fastify.addHook('onRoute', (route: RouteOptions) => {
    const direct = route.config?.direct;
    if (!direct) return;
    const part = route.method === 'GET' || route.method === 'HEAD' ? 'query' : 'body';
    let controller: object | undefined;
    route.handler = (request, reply): void => {
      controller ??= fastify.controllerOf(direct.controller);
      const input = validate(direct.input, request[part], part);
      direct.method
        .call(controller, input, reply.status(direct.status))
        .catch((error: unknown) => sendProblem(reply, error));
    };
  });
}

declare module 'fastify' {
  interface FastifyInstance {
    controllerOf(type: Type<object>): object;
  }
}

/** The adapter is made before any controller, so it is told later where to find them. */
@Injectable()
export class DirectControllers implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly modules: ModuleRef,
  ) {}

  onModuleInit(): void {
    // A command-line run has no server.
    this.host.httpAdapter
      ?.getInstance<FastifyInstance>()
      .decorate('controllerOf', (type: Type<object>) => this.modules.get(type, { strict: false }));
  }
}
