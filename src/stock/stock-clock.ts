import { Injectable } from '@nestjs/common';

/** The time by which reservations expire, in epoch milliseconds. */
@Injectable()
export class StockClock {
  now(): number {
    return Date.now();
  }
}
