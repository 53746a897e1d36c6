import { Module } from '@nestjs/common';
import { StockModule } from '../../stock/index.js';
import { CatalogModule } from '../../catalog/catalog.module.js';
import { CategoryImporter } from './categories/category-importer.js';
import { ImportController } from './import.controller.js';
import { ImportService } from './import.service.js';
import { ProductImporter } from './products/product-importer.js';
import { StoredCatalog } from './products/stored-catalog.js';
import { StockImporter } from './stock/stock-importer.js';
import { Uploads } from './uploads.js';

@Module({
  imports: [CatalogModule, StockModule],
  controllers: [ImportController],
  providers: [
    ImportService,
    CategoryImporter,
    StockImporter,
    ProductImporter,
    StoredCatalog,
    Uploads,
  ],
})
export class ImportModule {}
