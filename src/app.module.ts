import { Module, type DynamicModule } from '@nestjs/common';
import { DemoModule } from './demo/demo.module.js';
import { WebhooksModule } from './events/webhooks/webhooks.module.js';
import { OpsModule } from './ops/ops.module.js';
import type { Settings } from './platform/config/settings.js';
import { SearchModule } from './search/search.module.js';
import { ShopModule } from './shop.module.js';

/** One replica: the shop, with its demo data, its search, its webhooks and its operations routes. */
@Module({ imports: [DemoModule, OpsModule, SearchModule, WebhooksModule] })
export class AppModule {
  static forRoot(settings: Settings): DynamicModule {
    return { module: AppModule, imports: [ShopModule.forRoot(settings)] };
  }
}
