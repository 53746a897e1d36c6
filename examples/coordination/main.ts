// Start two copies on one Redis and watch them coordinate:
//   PORT=4001 REDIS_URL=redis://127.0.0.1:6379 npm run example
//   PORT=4002 REDIS_URL=redis://127.0.0.1:6379 npm run example
import { Module, StandardSchemaValidationPipe } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { LockModule } from 'catalog-service/lock';
import { z } from 'zod';
import { CoordinationController } from './coordination.controller.js';
import { LockErrorFilter } from './lock-error.filter.js';

const settings = z
  .object({
    PORT: z.coerce.number().int().min(0).max(65_535).default(4001),
    REDIS_URL: z.string().optional(),
    LOCK_WATCHDOG_MS: z.coerce.number().int().positive().default(30_000),
  })
  .parse(process.env);

@Module({
  imports: [
    LockModule.forRoot({
      redisUrl: settings.REDIS_URL,
      watchdogMs: settings.LOCK_WATCHDOG_MS,
      keyPrefix: 'example:',
      onAvailabilityChange: (available, cause) =>
        console.warn(available ? 'Redis is back' : `Redis is down: ${cause?.message}`),
    }),
  ],
  controllers: [CoordinationController],
})
class ExampleModule {}

// A request may wait for ever here, so shutting down does not wait for requests.
const adapter = new FastifyAdapter({ forceCloseConnections: true, exposeHeadRoutes: false });
const app = await NestFactory.create(ExampleModule, adapter, { logger: ['error', 'warn'] });
app.useGlobalPipes(new StandardSchemaValidationPipe());
app.useGlobalFilters(new LockErrorFilter());
app.enableShutdownHooks();
await app.listen(settings.PORT, '127.0.0.1');
console.log(`Listening on ${await app.getUrl()}`);
