import { Module } from '@nestjs/common';
import { CatalogModule } from '../../catalog/catalog.module.js';
import { CategoryImporter } from './categories/category-importer.js';
import { ImportController } from './import.controller.js';
import { ImportService } from './import.service.js';
import { ProductImporter } from './products/product-importer.js';

@Module({
  imports: [CatalogModule],
  controllers: [ImportController],
  providers: [ImportService, CategoryImporter, ProductImporter],
})
export class ImportModule {}
