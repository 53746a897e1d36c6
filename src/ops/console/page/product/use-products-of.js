import { pathsForSkus } from '../client/api.js';
import { useLive } from '../client/live.js';
import { can } from '../client/session.js';

/** The route that lists every product that the viewer may see. */
export const productsPath = () => (can('catalog:read') ? 'admin/products' : 'products');

/** The products of some SKUs, by SKU, for answers that have no names: sales and stock. */
export function useProductsOf(skus) {
  const paths = pathsForSkus(productsPath(), skus, { limit: 200 });
  const { data: pages = [] } = useLive(paths, { everyMs: 10_000 });
  const products = pages.flatMap(({ items }) => items);
  return new Map(products.flatMap((product) => product.variants.map(({ sku }) => [sku, product])));
}
