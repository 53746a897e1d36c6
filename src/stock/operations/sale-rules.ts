import type { OrderLine, SaleClaim } from '../part.js';
import { allowanceKey, isExclusiveNow, remainingOf } from '../sales/sale.js';
import type { Draft } from './draft.js';
import type { Fault } from './refusals.js';

/** A sale's terms, applied to one line. Null for an ordinary line that may be sold. */
export function claimOf(
  draft: Draft,
  line: OrderLine,
  customer?: string,
): SaleClaim | Fault | null {
  const { sku, quantity: requested, flashSaleId } = line;
  const exclusive = draft.rows.offers.get(sku)?.find(isExclusiveNow);
  const saleOnly =
    exclusive && ({ code: 'sale_only', sku, flashSaleId: exclusive.saleId } as const);
  if (flashSaleId === undefined) return saleOnly ?? null;

  const offer = draft.offer(sku, flashSaleId);
  if (!offer) return { code: 'flash_sale_not_found', sku, flashSaleId };
  const { phase, perCustomer, price: unitPrice } = offer;
  if (phase === 'coming') return { code: 'sale_not_started', sku, flashSaleId, at: offer.startsAt };
  if (phase === 'ended') return { code: 'sale_ended', sku, flashSaleId, at: offer.endsAt };
  if (saleOnly && !offer.exclusive) return saleOnly;
  if (perCustomer !== null && !customer) return { code: 'customer_required', sku, flashSaleId };

  const left = remainingOf(offer) ?? Infinity;
  if (requested > left) return { code: 'sale_sold_out', sku, flashSaleId, requested, left };
  if (perCustomer === null) return { id: flashSaleId, unitPrice, customer: customer ?? null };

  const used = draft.rows.customerUnits.get(allowanceKey(flashSaleId, sku, customer!)) ?? 0;
  if (requested > perCustomer - used) {
    return { code: 'customer_limit', sku, flashSaleId, requested, left: perCustomer - used };
  }
  return { id: flashSaleId, unitPrice, customer: customer! };
}
