import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { EventsModule } from '../events.module.js';
import { Deliverer } from './deliverer.js';
import { Dispatcher } from './dispatcher.js';
import { Leases } from './leases.js';
import { WebhookMonitor } from './webhook-monitor.js';
import { WebhookStore } from './webhook-store.js';
import { Webhook } from './webhook.entity.js';
import { WebhooksController } from './webhooks.controller.js';
import { WebhooksService } from './webhooks.service.js';

/** Part of a replica and not of the shop, so that a command such as `import` delivers nothing. */
@Module({
  imports: [EventsModule, TypeOrmModule.forFeature([Webhook])],
  controllers: [WebhooksController],
  providers: [Deliverer, Dispatcher, Leases, WebhookMonitor, WebhookStore, WebhooksService],
  exports: [WebhookMonitor],
})
export class WebhooksModule {}
