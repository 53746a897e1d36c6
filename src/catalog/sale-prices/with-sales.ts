import type { AdminProduct, Product, VariantSale } from '../products/product.schemas.js';
import type { SalePeriod } from './sale-period.js';

function saleOf(sku: string, { prices }: SalePeriod): VariantSale | null {
  const sale = prices.get(sku);
  return sale ? { id: sale.id, price: sale.price, endsAt: sale.endsAt } : null;
}

/** Gives each variant its `sale`. It comes right after `price`, where {@link spliceSales} looks. */
export function withSales(product: Product, period: SalePeriod): AdminProduct {
  const variants = product.variants.map(({ sku, price, ...rest }) => {
    return { sku, price, sale: saleOf(sku, period), ...rest };
  });
  return { ...product, variants };
}

const VARIANT_START = Buffer.from('{"sku":');
const BEFORE_SALE = /^\{"sku":("(?:[^"\\]|\\.)*"),"price":"[^"]*"$/s;
const NO_SALE = Buffer.from(',"sale":null');

/**
 * The same for JSON that holds products with no sales, at any depth. It is not parsed, because a
 * product can be tens of MB. No text can pass for a marker, since its quotes would be escaped.
 * Returns `json` itself if nothing in it is on sale.
 */
export function spliceSales(json: Buffer, period: SalePeriod): Buffer {
  const parts: Buffer[] = [];
  let copied = 0;
  for (let at = json.indexOf(NO_SALE); at >= 0; at = json.indexOf(NO_SALE, at + 1)) {
    const before = json.toString('utf8', json.lastIndexOf(VARIANT_START, at), at);
    // Only direct SQL can put the marker elsewhere, such as in a variant's options.
    const quotedSku = BEFORE_SALE.exec(before)?.[1];
    const sale = quotedSku && saleOf(JSON.parse(quotedSku) as string, period);
    if (!sale) continue;
    parts.push(json.subarray(copied, at), Buffer.from(`,"sale":${JSON.stringify(sale)}`));
    copied = at + NO_SALE.length;
  }
  return copied === 0 ? json : Buffer.concat([...parts, json.subarray(copied)]);
}
