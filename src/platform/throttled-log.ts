import { Logger } from '@nestjs/common';

const INTERVAL_MS = 10_000;

/** Warns of something that can happen thousands of times a second, in one line every ten seconds. */
export class ThrottledLog {
  private readonly logger: Logger;
  /** For each message in its interval, how often it has come again. */
  private readonly repeats = new Map<string, number>();

  constructor(context: string) {
    this.logger = new Logger(context);
  }

  /** Use a fixed `message`, and put what varies in `fields`. */
  warn(message: string, fields: object = {}): void {
    const repeats = this.repeats.get(message);
    if (repeats === undefined) this.write(message, { ...fields, times: 1 });
    else this.repeats.set(message, repeats + 1);
  }

  private write(message: string, fields: object): void {
    this.logger.warn(message, fields);
    this.repeats.set(message, 0);
    setTimeout(() => {
      const times = this.repeats.get(message);
      this.repeats.delete(message);
      if (times) this.write(message, { times });
    }, INTERVAL_MS).unref();
  }
}
