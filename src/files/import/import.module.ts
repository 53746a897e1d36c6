import { Module } from '@nestjs/common';
import { CacheModule } from '../../cache/index.js';
import { CatalogModule } from '../../catalog/catalog.module.js';
import { CategoryImporter } from './categories/category-importer.js';
import { ImportController } from './import.controller.js';
import { ImportService } from './import.service.js';
import { ProductImporter } from './products/product-importer.js';

@Module({
  imports: [CacheModule, CatalogModule],
  controllers: [ImportController],
  providers: [ImportService, CategoryImporter, ProductImporter],
})
export class ImportModule {}
