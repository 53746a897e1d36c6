import { Logger } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { setFlagsFromString } from 'node:v8';
import { AppModule } from '../app.module.js';
import { serveApiDocs } from '../ops/openapi/api-docs.js';
import { adminTokenFile, loadSettings, readOrCreateToken } from '../platform/config/environment.js';
import { HttpAdapter } from '../platform/http/http-adapter.js';
import { JsonLogger } from '../platform/logger.js';

/** A rush opens thousands of connections at once; Node's default queue holds 511. */
const BACKLOG = 4096;
/** After the 20 s that requests get, and before an orchestrator's usual 30 s. */
const STOP_LIMIT_MS = 25_000;

export async function serve({ demo }: { demo?: boolean }): Promise<void> {
  // Where memory is plentiful, V8 lets garbage grow to three times the live heap. With a full
  // cache, that would double a replica's footprint.
  setFlagsFromString('--heap-growing-percent=40');

  const settings = loadSettings(demo ? { SEED_DEMO: 'true' } : {});
  const tokenFile = settings.ADMIN_TOKEN.length === 0 ? adminTokenFile(settings) : undefined;
  if (tokenFile) settings.ADMIN_TOKEN = [readOrCreateToken(tokenFile)];

  const app = await NestFactory.create(AppModule.forRoot(settings), new HttpAdapter(settings), {
    logger: new JsonLogger(settings),
    abortOnError: false,
  });
  serveApiDocs(app);
  await app.listen(settings.PORT, settings.HOST, BACKLOG).catch((cause: Error) => {
    throw new Error(`Cannot listen on HOST and PORT: ${cause.message}`, { cause });
  });
  const logger = new Logger('Server');
  logger.log(`Listening on ${await app.getUrl()}`);
  logger.log(`The admin token is in ${tokenFile ?? 'the setting ADMIN_TOKEN'}`);

  // Nest's own signal hooks end by raising the signal again, and a clean stop should exit with 0.
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.on(signal, () => {
      logger.log(`Stopping on ${signal}, once running requests are answered`);
      setTimeout(() => {
        logger.error('Gave up on a clean stop');
        process.exit(1);
      }, STOP_LIMIT_MS);
      void app.close().then(() => process.exit(0));
    });
  }
}
