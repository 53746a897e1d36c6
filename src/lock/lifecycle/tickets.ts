import { randomBytes } from 'node:crypto';
import type { Ticket } from '../store.js';

export class Tickets {
  /** Names this process in its tickets, so that a release knows whom to wake. */
  readonly issuer = randomBytes(12).toString('hex');
  private last = 0;

  /** An urgent ticket yields to nobody in line. */
  issue(waits: boolean, urgent: boolean): Ticket {
    this.last = Math.max(this.last + 1, Date.now() * 1000);
    const since = urgent ? 0 : this.last;
    // The Lua scripts read these fields back out of the id.
    return { id: `${this.issuer}:${since}:${waits ? 1 : 0}:${this.last}`, since, waits };
  }
}
