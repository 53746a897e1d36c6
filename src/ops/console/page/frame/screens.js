import { FilesScreen } from '../files/files-screen.js';
import { ClusterScreen } from '../operations/cluster-screen.js';
import { EventsScreen } from '../operations/events-screen.js';
import { WebhooksScreen } from '../operations/webhooks-screen.js';
import { ProductScreen } from '../product/product-screen.js';
import { ProductsScreen } from '../product/products-screen.js';
import { NewSaleScreen } from '../sales/new-sale-screen.js';
import { SaleScreen } from '../sales/sale-screen.js';
import { SalesScreen } from '../sales/sales-screen.js';
import { ShopScreen } from '../shop/shop-screen.js';
import { SkuScreen } from '../stock/sku-screen.js';
import { StockScreen } from '../stock/stock-screen.js';

const FILE_SCOPES = ['catalog:read', 'catalog:write', 'stock:manage'];

/**
 * By their name in the URL. One with a `tab` is in the navigation, and the others are `under` one.
 * If it has `scopes`, the token needs one of them.
 */
export const SCREENS = new Map(
  Object.entries({
    shop: { View: ShopScreen, tab: 'Storefront' },
    product: { View: ProductScreen, under: 'shop' },
    sales: { View: SalesScreen, tab: 'Flash sales' },
    sale: { View: SaleScreen, under: 'sales' },
    'new-sale': { View: NewSaleScreen, under: 'sales', scopes: ['catalog:write'] },
    products: { View: ProductsScreen, tab: 'Products', scopes: ['catalog:read'] },
    stock: { View: StockScreen, tab: 'Stock', scopes: ['stock:read'] },
    sku: { View: SkuScreen, under: 'stock', scopes: ['stock:read'] },
    files: { View: FilesScreen, tab: 'Files', scopes: FILE_SCOPES },
    cluster: { View: ClusterScreen, tab: 'Replicas', scopes: ['admin'] },
    events: { View: EventsScreen, tab: 'Events', scopes: ['events:read'] },
    webhooks: { View: WebhooksScreen, tab: 'Webhooks', scopes: ['admin'] },
  }),
);
