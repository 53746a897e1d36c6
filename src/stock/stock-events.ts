import type { EventWithActor } from '../events/index.js';
import { levelOf, type Item } from './item.js';
import { movesStock, type Draft } from './operations/draft.js';

/** A batch's expiries, and one event for each SKU that it changed: its last level and last actor. */
export function eventsOf(draft: Draft): EventWithActor[] {
  const events: EventWithActor[] = [];
  for (const { id, status, reference } of draft.changedReservations) {
    if (status !== 'expired') continue;
    events.push({ type: 'reservation.expired', data: { id, reference }, actor: null });
  }
  const lastActors = new Map<Item, string | null>();
  for (const { change, cause } of draft.moves) {
    if (movesStock(change)) lastActors.set(change.item, cause.actor);
  }
  for (const [item, actor] of lastActors) {
    events.push({ type: 'stock.changed', data: levelOf(item), actor });
  }
  return events;
}
