import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { Endpoint } from '../../platform/http/endpoint.js';
import { pageOf, pageQuery, type Page, type PageQuery } from '../../platform/pagination.js';
import { idParam } from '../../platform/schemas.js';
import { newWebhookSchema, rotationSchema, webhookChangesSchema } from './webhook.schemas.js';
import { webhookSchema, webhookWithSecretSchema } from './webhook.schemas.js';
import type { NewWebhook, Rotation, WebhookChanges } from './webhook.schemas.js';
import type { WebhookView, WebhookWithSecret } from './webhook.schemas.js';
import { WebhooksService } from './webhooks.service.js';

const notFound = { 404: ['webhook_not_found'] };
const hostRefused = { 422: ['host_not_allowed'] };

@Controller('admin/webhooks')
export class WebhooksController {
  constructor(private readonly webhooks: WebhooksService) {}

  @Post()
  @Endpoint({
    summary: 'Create a webhook',
    description: 'Each later event is one signed `POST` to the URL, in order and at least once.',
    status: 201,
    noQuery: true,
    returns: webhookWithSecretSchema,
    problems: { ...hostRefused, 409: ['too_many_webhooks'] },
  })
  create(@Body({ schema: newWebhookSchema }) webhook: NewWebhook): Promise<WebhookWithSecret> {
    return this.webhooks.create(webhook);
  }

  @Get()
  @Endpoint({ summary: 'The webhooks', returns: pageOf(webhookSchema) })
  page(@Query({ schema: pageQuery.strict() }) query: PageQuery): Promise<Page<WebhookView>> {
    return this.webhooks.page(query);
  }

  @Get(':id')
  @Endpoint({
    summary: 'One webhook, with its lag and its last failure',
    noQuery: true,
    returns: webhookSchema,
    problems: notFound,
  })
  findOne(@Param('id', { schema: idParam }) id: number): Promise<WebhookView> {
    return this.webhooks.findOne(id);
  }

  @Patch(':id')
  @Endpoint({
    summary: 'Change, pause or resume a webhook',
    noQuery: true,
    returns: webhookSchema,
    problems: { ...notFound, ...hostRefused, 409: ['cursor_expired'], 410: ['cursor_expired'] },
  })
  update(
    @Param('id', { schema: idParam }) id: number,
    @Body({ schema: webhookChangesSchema }) changes: WebhookChanges,
  ): Promise<WebhookView> {
    return this.webhooks.update(id, changes);
  }

  @Post(':id/rotate-secret')
  @Endpoint({
    summary: 'Give a webhook a new secret',
    noQuery: true,
    returns: webhookWithSecretSchema,
    problems: notFound,
  })
  rotateSecret(
    @Param('id', { schema: idParam }) id: number,
    @Body({ schema: rotationSchema }) { overlapSeconds }: Rotation,
  ): Promise<WebhookWithSecret> {
    return this.webhooks.rotateSecret(id, overlapSeconds);
  }

  @Delete(':id')
  @Endpoint({ summary: 'Delete a webhook', status: 204, noQuery: true, problems: notFound })
  remove(@Param('id', { schema: idParam }) id: number): Promise<void> {
    return this.webhooks.remove(id);
  }
}
