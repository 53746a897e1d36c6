import { applyDecorators, Controller, Post, Query, Req } from '@nestjs/common';
import { ApiBody, ApiConsumes } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { Endpoint, type EndpointOptions } from '../../platform/http/endpoint.js';
import type { FileKind } from '../own-columns.js';
import {
  categoryImportQuery,
  importQuery,
  importReportSchema,
  productImportQuery,
} from './import.schemas.js';
import type {
  CategoryImportQuery,
  ImportQuery,
  ImportReport,
  ProductImportQuery,
} from './import.schemas.js';
import { ImportService, type ImportOptions } from './import.service.js';
import { Uploads } from './uploads.js';

type Rights = Pick<EndpointOptions, 'scope' | 'access'>;

const CHARSET = /;\s*charset="?([^\s";]+)/i;

function ImportEndpoint(
  summary: string,
  formats: string,
  rights: Rights = { scope: 'catalog:write' },
): MethodDecorator {
  return applyDecorators(
    Endpoint({
      summary,
      description: `The body is the file, up to 50 MB: ${formats}. It is UTF-8, unless the \`charset\` of its Content-Type names another encoding. A 422 lists \`errors\`, each with its \`line\` and \`message\`, and nothing is written.`,
      ...rights,
      upload: true,
      returns: importReportSchema,
      problems: {
        409: ['import_running', 'sku_reserved', 'sku_unshipped', 'sku_in_sale'],
        413: ['body_too_large'],
        415: ['unsupported_media_type'],
        422: ['invalid_file'],
      },
    }),
    ApiConsumes('text/csv', 'text/plain'),
    ApiBody({ schema: { type: 'string', format: 'binary' } }),
  );
}

@Controller('imports')
export class ImportController {
  constructor(
    private readonly imports: ImportService,
    private readonly uploads: Uploads,
  ) {}

  @Post('categories')
  @ImportEndpoint('Import categories', 'a CSV with `id,name,parent_id`, or one `A > B` path a line')
  categories(
    @Query({ schema: categoryImportQuery }) options: CategoryImportQuery,
    @Req() request: FastifyRequest,
  ): Promise<ImportReport> {
    return this.run('categories', options, request);
  }

  @Post('products')
  @ImportEndpoint('Import products', "a CSV with our columns, or Shopify's or WooCommerce's export")
  products(
    @Query({ schema: productImportQuery }) options: ProductImportQuery,
    @Req() request: FastifyRequest,
  ): Promise<ImportReport> {
    return this.run('products', options, request);
  }

  @Post('stock')
  @ImportEndpoint(
    'Import stock counts',
    "a CSV with `sku,quantity` and perhaps `location`, or Shopify's inventory export",
    { scope: 'stock:manage', access: 'admin' },
  )
  stock(
    @Query({ schema: importQuery }) options: ImportQuery,
    @Req() request: FastifyRequest,
  ): Promise<ImportReport> {
    return this.run('stock', options, request);
  }

  private run(
    kind: FileKind,
    options: ImportOptions,
    request: FastifyRequest,
  ): Promise<ImportReport> {
    const encoding = CHARSET.exec(request.headers['content-type'] ?? '')?.[1];
    const { actor } = request;
    return this.uploads.withFile(request, (file) =>
      this.imports.import(kind, file, { ...options, encoding, actor }),
    );
  }
}
