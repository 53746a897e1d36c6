import { Module } from '@nestjs/common';
import { CacheModule } from '../cache/index.js';
import { CatalogModule } from '../catalog/catalog.module.js';
import { DemoSeeder } from './demo-seeder.js';

@Module({ imports: [CacheModule, CatalogModule], providers: [DemoSeeder] })
export class DemoModule {}
