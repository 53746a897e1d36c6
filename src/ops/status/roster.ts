import type { Status } from './status.schemas.js';

/** Knows which replicas are alive, and what each last reported. */
export abstract class Roster {
  abstract list(): Promise<Pick<Status, 'redis' | 'replicas'>>;
}
