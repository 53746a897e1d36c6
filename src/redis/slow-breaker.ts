const TICKS = 10;
const SLOW_PROBES_TO_OPEN = 4;
const QUICK_PROBES_TO_CLOSE = 2;

/**
 * A circuit breaker that opens while Redis answers, but late.
 *
 * A stopwatch would blame Redis for our own delays: a reply that came in 1 ms is read 200 ms later
 * if the event loop is busy for that long. So a probe is timed in ticks of a timer, each a tenth of
 * the limit. Node reads its sockets between any two ticks, and a stall of any length is one tick.
 * A probe that outlasts ten ticks was therefore looked for ten times, and was not there.
 */
export class SlowBreaker {
  open = false;
  /** How many probes in a row have spoken against the present state. */
  private against = 0;

  constructor(private readonly slowMs: number) {}

  /**
   * Times a probe, which returns whether it was answered. A late one is repeated at once: a pause
   * of Redis or of the machine delays one probe, and a slow Redis delays them all.
   */
  async measure(probe: () => Promise<boolean>): Promise<void> {
    do {
      let ticks = 0;
      const ticker = setInterval(() => ticks++, Math.min(this.slowMs / TICKS, 60_000)).unref();
      const answered = await probe().finally(() => clearInterval(ticker));
      const late = ticks >= TICKS;
      this.against = answered && late !== this.open ? this.against + 1 : 0;
      if (this.against === (this.open ? QUICK_PROBES_TO_CLOSE : SLOW_PROBES_TO_OPEN)) {
        this.open = late;
        this.against = 0;
      }
    } while (!this.open && this.against > 0);
  }
}
