import { applyDecorators, Controller, Get, Inject, Res } from '@nestjs/common';
import { ApiResponse } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { ThrottledLog } from '../../platform/throttled-log.js';
import type { FileKind } from '../own-columns.js';
import { Download, DownloadAbandoned } from './download.js';
import { ExportService } from './export.service.js';

function ExportEndpoint(summary: string, rows: string): MethodDecorator {
  return applyDecorators(
    Endpoint({
      summary,
      description: `CSV with a row for each ${rows}, streamed from one snapshot. It imports again without loss. A failure after the first byte resets the connection.`,
      scope: 'catalog:read',
      noQuery: true,
    }),
    ApiResponse({ status: 200, content: { 'text/csv': { schema: { type: 'string' } } } }),
  );
}

@Controller('exports')
export class ExportController {
  private readonly log = new ThrottledLog('Export');

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly exports: ExportService,
  ) {}

  @Get('categories')
  @ExportEndpoint('Export the categories', 'category')
  categories(@Res() reply: FastifyReply): Promise<void> {
    return this.send('categories', reply);
  }

  @Get('products')
  @ExportEndpoint('Export the products', 'variant')
  products(@Res() reply: FastifyReply): Promise<void> {
    return this.send('products', reply);
  }

  @Get('stock')
  @ExportEndpoint('Export the stock', 'SKU at each location')
  stock(@Res() reply: FastifyReply): Promise<void> {
    return this.send('stock', reply);
  }

  private async send(kind: FileKind, reply: FastifyReply): Promise<void> {
    const download = new Download(reply, `${kind}.csv`, this.settings.EXPORT_STALL_MS);
    if (reply.request.method === 'HEAD') return download.end();
    try {
      await this.exports.export(kind, (piece) => download.write(piece));
      download.end();
    } catch (error) {
      if (!download.hasBegun && !(error instanceof DownloadAbandoned)) throw error;
      download.cutOff();
      this.log.warn('An export was cut off', { kind, requestId: reply.request.id, err: error });
    }
  }
}
