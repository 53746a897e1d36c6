import { pathsForSkus } from '../client/api.js';
import { isOutdated, useLive } from '../client/live.js';
import { can } from '../client/session.js';

/**
 * The product's variants, each with what the product's own answer lacks: `availability`, `level`
 * for a token that may read stock, and `terms` in a running sale. One that is not known now is
 * left out, rather than shown as it was. It gives nothing until the availability has first come
 * or failed, so that the page does not lead with a sold-out variant's price for a moment.
 */
export function useVariants({ variants }) {
  const skus = variants.map(({ sku }) => sku);
  const saleIds = new Set(variants.flatMap(({ sale }) => sale?.id ?? []));
  const availability = useLive(pathsForSkus('availability', skus, { detail: true }));
  const levels = useLive(can('stock:read') ? pathsForSkus('stock/items', skus) : []);
  const sales = useLive([...saleIds].map((id) => `flash-sales/${id}`));
  if (skus.length > 0 && availability.state === 'loading' && !availability.data) return undefined;

  const availabilityBySku = new Map(current(availability).flatMap(Object.entries));
  const levelBySku = bySku(current(levels).flatMap(({ items }) => items));
  const termsBySku = bySku(
    current(sales).flatMap(({ name, exclusive, items }) =>
      items.map((item) => ({ ...item, name, exclusive })),
    ),
  );
  return variants.map((variant) => ({
    ...variant,
    availability: availabilityBySku.get(variant.sku),
    level: levelBySku.get(variant.sku),
    terms: termsBySku.get(variant.sku),
  }));
}

/** Once its share of a sale has sold out, it sells at its regular price, unless the sale is exclusive. */
export const hasSalePrice = ({ sale, terms }) => sale && (!terms?.soldOut || terms.exclusive);

/** `price` stays the regular one during a sale. */
export const priceNow = (variant) => (hasSalePrice(variant) ? variant.sale.price : variant.price);

/** The cheapest variant that can be bought, or the cheapest of all if none can. */
export function leadingVariant(variants) {
  const byPrice = variants.toSorted((a, b) => priceNow(a) - priceNow(b));
  return byPrice.find(({ availability }) => availability?.inStock) ?? byPrice[0];
}

const current = (read) => (isOutdated(read) ? [] : (read.data ?? []));

const bySku = (items) => new Map(items.map((item) => [item.sku, item]));
