import type { LoggerService } from '@nestjs/common';
import { pino, type DestinationStream, type Level, type Logger } from 'pino';
import type { Settings } from './config/settings.js';

const FRAMEWORK_CHATTER = /^(Nest\w+|InstanceLoader|RoutesResolver|RouterExplorer)$/;

/**
 * Sends Nest's `Logger` to pino, one JSON object a line:
 * `logger.warn('Redis is unreachable', { err })`.
 */
export class JsonLogger implements LoggerService {
  private readonly pino: Logger;

  constructor(settings: Settings, destination?: DestinationStream) {
    this.pino = pino(
      {
        level: settings.LOG_LEVEL,
        base: { replica: settings.REPLICA_ID },
        timestamp: pino.stdTimeFunctions.isoTime,
        formatters: { level: (level) => ({ level }) },
        // Drivers attach query parameters and AUTH arguments to their errors: leave those out.
        serializers: {
          err: (error: Error) => ({ type: error.name, message: error.message, stack: error.stack }),
        },
      },
      destination,
    );
  }

  debug(message: unknown, ...details: unknown[]): void {
    this.write('debug', message, details);
  }

  log(message: unknown, ...details: unknown[]): void {
    this.write(FRAMEWORK_CHATTER.test(String(details.at(-1))) ? 'debug' : 'info', message, details);
  }

  warn(message: unknown, ...details: unknown[]): void {
    this.write('warn', message, details);
  }

  error(message: unknown, ...details: unknown[]): void {
    this.write('error', message, details);
  }

  private write(level: Level, message: unknown, details: unknown[]): void {
    const fields = details.find((detail) => typeof detail === 'object');
    this.pino[level]({ context: details.at(-1), ...fields }, '%s', String(message));
  }
}
