import { Module } from '@nestjs/common';
import { CacheModule } from '../cache/index.js';
import { CacheAdminController } from './cache-admin.controller.js';
import { HealthController } from './health.controller.js';

@Module({ imports: [CacheModule], controllers: [HealthController, CacheAdminController] })
export class OpsModule {}
