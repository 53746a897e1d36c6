import { randomInt } from 'node:crypto';
import { Problem } from '../platform/problem.js';

/**
 * A place in the feed: just after the event `id`. After a restore, new events take the ids of those
 * that were undone, so an id alone could name either. They differ in `nonce`, a random number.
 */
export interface Position {
  id: number;
  nonce: number;
}

export const CURSOR_PATTERN = /^(\d{1,15})-([0-9a-z]{1,10})$/;

export const newNonce = (): number => randomInt(1, 2 ** 48);

export function toCursor({ id, nonce }: Position): string {
  return `${id}-${nonce.toString(36)}`;
}

export function toPosition(cursor: string): Position {
  const [, id, nonce] = CURSOR_PATTERN.exec(cursor) ?? [];
  if (!id || !nonce) throw Problem.invalid('after', 'must be a cursor that the feed returned');
  return { id: Number(id), nonce: parseInt(nonce, 36) };
}

export const idOfCursor = (cursor: string): number => toPosition(cursor).id;

const CAUSES = {
  pruned: 'Events after this cursor were older than EVENT_RETENTION_DAYS, and have been deleted.',
  restored: 'This cursor is from another database, or from a history that a restore has undone.',
};

export class CursorExpired extends Problem {
  constructor(readonly reason: keyof typeof CAUSES) {
    const fix = 'Get a cursor with after=now, read everything again, then follow from that cursor.';
    super(410, 'cursor_expired', `${CAUSES[reason]} ${fix}`, { reason });
  }
}
