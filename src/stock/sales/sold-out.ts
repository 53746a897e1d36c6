import type { EventWithActor } from '../../events/index.js';
import type { Draft } from '../operations/draft.js';
import { isSoldOut, type Offer } from './sale.js';

/** The draft's running offers that have units left. */
export function openOffers({ rows }: Draft): Offer[] {
  return [...rows.offers.values()]
    .flat()
    .filter((offer) => offer.phase === 'running' && !isSoldOut(offer, rows.items.get(offer.sku)));
}

/** An event for each offer that was open before the draft's moves, and is not after them. */
export function soldOutEvents(draft: Draft, wereOpen: Offer[]): EventWithActor[] {
  const soldOut = wereOpen.filter((offer) => isSoldOut(offer, draft.rows.items.get(offer.sku)));
  if (soldOut.length === 0) return [];
  const lastActors = new Map(
    draft.moves.map(({ change, cause }) => [change.item.sku, cause.actor]),
  );
  return soldOut.map(({ saleId: id, sku }) => {
    return { type: 'flash_sale.sold_out', data: { id, sku }, actor: lastActors.get(sku)! };
  });
}
