import { Body, Controller, Patch } from '@nestjs/common';
import { Actor } from '../../platform/http/actor.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { variantEditsSchema, variantReportSchema } from './variant.schemas.js';
import type { VariantEdits, VariantReport } from './variant.schemas.js';
import { VariantsService } from './variants.service.js';

@Controller('variants')
export class VariantsController {
  constructor(private readonly variants: VariantsService) {}

  @Patch()
  @Endpoint({
    summary: 'Change many variants by SKU',
    description: 'Only the fields given are changed. A refusal lists every bad line in `errors`.',
    scope: 'catalog:write',
    noQuery: true,
    returns: variantReportSchema,
    problems: { 404: ['sku_not_found'], 422: ['too_many_variants'] },
  })
  update(
    @Body({ schema: variantEditsSchema }) edits: VariantEdits,
    @Actor() actor: string | null,
  ): Promise<VariantReport> {
    return this.variants.update(edits, actor);
  }
}
