import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { DemoSeeder } from './demo-seeder.js';

@Module({ imports: [CatalogModule, SalesModule], providers: [DemoSeeder] })
export class DemoModule {}
