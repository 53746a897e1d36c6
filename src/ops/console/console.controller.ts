import { Controller, Get, Param, Res } from '@nestjs/common';
import { ApiExcludeEndpoint, ApiProduces } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { hash } from 'node:crypto';
import { extname } from 'node:path';
import { z } from 'zod';
import { Endpoint } from '../../platform/http/endpoint.js';
import { Problem } from '../../platform/problem.js';
import { readConsoleFiles } from './console-files.js';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/**
 * The page holds a token, so it runs only its own files and talks only to this service. Its one
 * inline script is the import map. Pictures may come from anywhere, once the viewer turns them on.
 */
function policyOf(page: string): string {
  const importMap = /<script type="importmap">(.*?)<\/script>/s.exec(page)![1]!;
  // A browser hashes the script after it has made every line end a line feed.
  const digest = hash('sha256', importMap.replaceAll('\r\n', '\n'), 'base64');
  return (
    `default-src 'none'; script-src 'self' 'sha256-${digest}'; style-src 'self'; ` +
    "img-src 'self' https: http:; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
  );
}

@Controller()
export class ConsoleController {
  /** Read once, so no request names a path on the disk. */
  private readonly files = readConsoleFiles();
  private readonly headers = {
    'content-security-policy': policyOf(String(this.files.get('index.html'))),
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'no-referrer',
    'cache-control': 'no-cache',
  };

  @Get()
  @ApiProduces('text/html')
  @Endpoint({ summary: 'The console page', access: 'public', returns: z.string() })
  page(@Res() reply: FastifyReply): void {
    this.file({ name: 'index.html' }, reply);
  }

  @Get(['console/:name', 'console/:folder/:name'])
  @ApiExcludeEndpoint()
  @Endpoint({ summary: 'A script, style sheet or picture of the console', access: 'public' })
  file(
    @Param() { folder, name }: { folder?: string; name: string },
    @Res() reply: FastifyReply,
  ): void {
    const path = folder ? `${folder}/${name}` : name;
    const content = this.files.get(path);
    if (!content) throw Problem.notFound('file', path);
    reply.headers({ ...this.headers, 'content-type': TYPES[extname(name)] }).send(content);
  }
}
