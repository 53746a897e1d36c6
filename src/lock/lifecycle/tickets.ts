import { randomBytes } from 'node:crypto';
import type { Standing, Ticket } from '../store.js';

export class Tickets {
  /** Names this process in its tickets, so that a release knows whom to wake. */
  readonly issuer = randomBytes(12).toString('hex');
  private last = 0;

  issue({ waits, several, nested }: Standing): Ticket {
    const since = (this.last = Math.max(this.last + 1, Date.now() * 1000));
    // The Lua scripts read all of this back out of the id.
    const flags = `${waits ? 'W' : ''}${several ? 'S' : ''}${nested ? 'N' : ''}`;
    return { id: `${this.issuer}:${since}:${flags}`, since, waits, several, nested };
  }
}
