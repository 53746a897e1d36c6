// Start a copy, then a second one on the same database and Redis. See docs/cache-library.md.
//   export DATABASE_URL=postgres://user:password@127.0.0.1/brands REDIS_URL=redis://127.0.0.1:6379
//   PORT=4001 npm run example:cache
//   PORT=4002 npm run example:cache
import { Module, StandardSchemaValidationPipe } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { TypeOrmModule } from '@nestjs/typeorm';
import {
  CacheClockMigration,
  CacheModule,
  hashOfCode,
  TypeOrmClockStore,
} from 'catalog-service/cache';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { Brand, CreateBrands1798000000001 } from './brand.js';
import { BrandsController } from './brands.controller.js';
import { BrandsService } from './brands.service.js';

const settings = z
  .object({
    PORT: z.coerce.number().int().min(0).max(65_535).default(4001),
    DATABASE_URL: z.string().regex(/^(postgres|postgresql|mysql):/),
    REDIS_URL: z.string().optional(),
  })
  .parse(process.env);

@Module({
  imports: [
    TypeOrmModule.forRoot({
      type: settings.DATABASE_URL.startsWith('mysql:') ? 'mysql' : 'postgres',
      url: settings.DATABASE_URL,
      entities: [Brand],
      migrations: [CacheClockMigration, CreateBrands1798000000001],
      migrationsRun: true,
    }),
    CacheModule.forRootAsync({
      inject: [DataSource],
      useFactory: (dataSource: DataSource) => ({
        clock: new TypeOrmClockStore(dataSource),
        tables: ['brand'],
        redisUrl: settings.REDIS_URL,
        keyPrefix: 'example:',
        version: hashOfCode(new URL('.', import.meta.url)),
      }),
    }),
  ],
  controllers: [BrandsController],
  providers: [BrandsService],
})
class ExampleModule {}

const app = await NestFactory.create(ExampleModule, { logger: ['error', 'warn'] });
app.useGlobalPipes(new StandardSchemaValidationPipe());
app.enableShutdownHooks();
await app.listen(settings.PORT, '127.0.0.1');
console.log(`Listening on ${await app.getUrl()}`);
