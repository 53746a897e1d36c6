import { Controller, Get, Param, Res } from '@nestjs/common';
import { ApiExcludeEndpoint, ApiProduces } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { readdirSync, readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { z } from 'zod';
import { Endpoint } from '../../platform/http/endpoint.js';
import { Problem } from '../../platform/problem.js';

const FOLDER = new URL('page/', import.meta.url);

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/** The page holds the admin token, so it runs only its own files and talks only to this service. */
const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-cache',
};

@Controller()
export class ConsoleController {
  /** Read once, so no request names a path on the disk. */
  private readonly files = new Map(
    readdirSync(FOLDER).map((name) => [name, readFileSync(new URL(name, FOLDER))]),
  );

  @Get()
  @ApiProduces('text/html')
  @Endpoint({ summary: 'The console page', access: 'public', returns: z.string() })
  page(@Res() reply: FastifyReply): void {
    this.file('index.html', reply);
  }

  @Get('console/:name')
  @ApiExcludeEndpoint()
  @Endpoint({ summary: 'A script, style sheet or icon of the console', access: 'public' })
  file(@Param('name') name: string, @Res() reply: FastifyReply): void {
    const content = this.files.get(name);
    if (!content) throw Problem.notFound('file', name);
    reply.headers({ ...HEADERS, 'content-type': TYPES[extname(name)] }).send(content);
  }
}
